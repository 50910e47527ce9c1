package npy_test

import (
	"bytes"
	"fmt"
	"log"

	"rtm.example/rtm/io/npy"
)

// An array may be written a row at a time. Close checks that none is missing.
func ExampleWriter() {
	var file bytes.Buffer
	w, err := npy.NewWriter(&file, []int{2, 3})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range [][]float32{{1, 2, 3}, {4, 5, 6}} {
		if err := w.Write(row); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(w.Close(), file.Len(), "bytes")
	// Output: <nil> 152 bytes
}
