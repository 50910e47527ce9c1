package raw_test

import (
	"errors"
	"fmt"
	"log"
	"os"

	"rtm.example/rtm/io/raw"
)

// This file is twice as long as its shape needs.
func ExampleSizeError() {
	file, err := os.CreateTemp("", "*.bin")
	if err != nil {
		log.Fatal(err)
	}
	defer os.Remove(file.Name())
	if err := errors.Join(file.Truncate(48), file.Close()); err != nil {
		log.Fatal(err)
	}

	_, err = raw.Open(file.Name(), []int{2, 3})
	if e, ok := errors.AsType[*raw.SizeError](err); ok {
		e.Path = "vp.bin" // The temporary name differs from run to run.
		fmt.Println(e.Error())
	}
	// Output:
	// vp.bin has 48 bytes, but the shape [2, 3] of float32 needs 24; it probably holds float64, so save it as float32 or as .npy
}
