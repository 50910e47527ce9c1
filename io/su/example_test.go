package su_test

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/io/su"
)

func Example() {
	must := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	dir, err := os.MkdirTemp("", "su")
	must(err)
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "trace.su")

	var b bytes.Buffer
	must(su.EncoderFor(path, 3, 4000).WriteTrace(&b, segy.Header{}, []float32{1, 2, 3}))
	must(os.WriteFile(path, b.Bytes(), 0o666))

	f, err := su.Open(path)
	must(err)
	defer f.Close()
	samples := make([]float32, f.Samples)
	must(f.Read(samples, 0, 0, f.Samples))
	fmt.Println(f.Traces, f.Interval, f.LittleEndian, samples)
	// Output: 1 4000 true [1 2 3]
}
