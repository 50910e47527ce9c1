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
	// Output: 1 4000 false [1 2 3]
}

// This writes and reads a depth section, which SU describes by the axes in its trace headers.
func ExampleAxes() {
	must := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	dir, err := os.MkdirTemp("", "su")
	must(err)
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "velocity.su")

	var h segy.Header
	su.Axes{D1: 12.5, F1: 0, D2: 25, F2: 3000}.Store(&h)
	var b bytes.Buffer
	must(su.EncoderFor(path, 2, 12500).WriteTrace(&b, h, []float32{1500, 1800}))
	must(os.WriteFile(path, b.Bytes(), 0o666))

	f, err := su.OpenAny(path) // The extension chooses between SU and SEG-Y.
	must(err)
	defer f.Close()
	must(f.Scan(0, 1, func(_ int, h *segy.Header) error {
		fmt.Printf("%+v\n", su.AxesOf(h))
		return nil
	}))
	// Output: {D1:12.5 F1:0 D2:25 F2:3000}
}
