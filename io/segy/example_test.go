package segy_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"log"
	"math"
	"os"

	"rtm.example/rtm/io/segy"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// encodeTrace returns the bytes of a file that has one trace.
func encodeTrace(e segy.Encoder, h segy.Header, samples []float32) []byte {
	var b bytes.Buffer
	check(e.WriteHeaders(&b, nil))
	check(e.WriteTrace(&b, h, samples))
	return b.Bytes()
}

// writeTemp writes a temporary file, and returns its path.
func writeTemp(content []byte) string {
	file, err := os.CreateTemp("", "example-*")
	check(err)
	_, err = file.Write(content)
	check(err)
	check(file.Close())
	return file.Name()
}

// This stores the geometry of a shot record's trace in its header, and reads it back.
func ExampleHeader_shotRecord() {
	xy, z := segy.Scalar(-100), segy.Scalar(-10) // centimetres and decimetres
	var h segy.Header
	check(h.SetAll(map[segy.Field]int{
		segy.SequenceInLine:     1,
		segy.FieldRecord:        101,
		segy.Channel:            1,
		segy.Identification:     1, // seismic data
		segy.Offset:             250,
		segy.CoordinateUnits:    1, // lengths
		segy.CoordinateScalar:   int(xy),
		segy.SourceX:            xy.Store(431000.25),
		segy.SourceY:            xy.Store(6477000),
		segy.ReceiverX:          xy.Store(431250.25),
		segy.ReceiverY:          xy.Store(6477000),
		segy.ElevationScalar:    int(z),
		segy.SourceElevation:    0,
		segy.SourceDepth:        z.Store(6.5),
		segy.ReceiverElevation:  z.Store(-8),
		segy.ReceiverWaterDepth: z.Store(312.4),
	}))

	fmt.Println("record", h.Get(segy.FieldRecord), "is live:", h.Live())
	fmt.Println("source x:", h.Coordinate(segy.SourceX))
	fmt.Println("source depth:", h.Scaled(segy.SourceDepth, segy.Scalar(h.Get(segy.ElevationScalar))))
	// Output:
	// record 101 is live: true
	// source x: 431000.25
	// source depth: 6.5
}

// This places a trace of a stacked volume, with the finest scalar that its coordinates allow.
func ExampleFinestScalar() {
	const x, y = 431000.125, 6477000.5
	scalar, err := segy.FinestScalar(max(x, y))
	check(err)
	var h segy.Header
	check(h.SetAll(map[segy.Field]int{
		segy.CDP:              1,
		segy.Inline:           1200,
		segy.Crossline:        340,
		segy.CoordinateScalar: int(scalar),
		segy.CDPX:             scalar.Store(x),
		segy.CDPY:             scalar.Store(y),
	}))
	fmt.Println(scalar, scalar.Apply(h.Get(segy.CDPX)))
	// Output: -100 431000.13
}

// A recording delay that is not whole milliseconds is stored with a time scalar.
func ExampleHeader_SetStart() {
	var h segy.Header
	check(h.SetStart(-2.5))
	fmt.Println(h.Get(segy.Delay), h.Get(segy.TimeScalar), h.Start())
	// Output: -25 -10 -2.5
}

// These coordinates are flagged as degrees, but are too large to be.
func ExampleHeader_Angular() {
	var h segy.Header
	check(h.Set(segy.CoordinateUnits, 3))
	fmt.Println(h.Angular(431000, 6477000))
	// Output: true false
}

// This reads a file that keeps the source's x in bytes 181-184.
func ExampleFile_Remap() {
	var h segy.Header
	check(h.Set(segy.Field(181), 1500))
	path := writeTemp(encodeTrace(segy.Encoder{Samples: 1, Interval: 4000}, h, []float32{0}))
	defer os.Remove(path)

	f, err := segy.Open(path)
	check(err)
	defer f.Close()
	place := segy.Place{Byte: 181, Size: 4}
	check(f.Remap(segy.Remap{"source_x": place}))
	check(f.Scan(0, 1, func(_ int, h *segy.Header) error {
		fmt.Println("bytes", place.String(), "hold", h.At(place))
		fmt.Println("source x:", h.Coordinate(segy.SourceX)*f.UnitLength(), "m")
		return nil
	}))
	// Output:
	// bytes 181-184 hold 1500
	// source x: 1500 m
}

// Places that a user gives can be checked before any file is opened.
func ExampleRemap_Check() {
	fmt.Println(segy.Place{Byte: 9, Size: 3}.Check())
	fmt.Println(segy.Remap{"inline": {Byte: 239}}.Check())
	// Output:
	// the size is 3; give 1, 2, 4 or 8 bytes
	// inline: 4 bytes from byte 239 are not in the trace header; give a first byte from 1 to 237
}

// This reads the true amplitudes of unsigned integer samples.
func ExampleFile_ReadUnbiased() {
	var h segy.Header
	check(h.Set(segy.Field(169), 2)) // The trace weighting factor: one count stands for 2⁻².
	e := segy.Encoder{Samples: 3, Interval: 4000}
	content := encodeTrace(e, h, make([]float32, 3))
	binary.BigEndian.PutUint16(content[3224:], 10) // Format 10 is 4-byte unsigned integers.
	_, err := binary.Encode(content[3840:], binary.BigEndian, []uint32{1<<31 - 8, 1 << 31, 1<<31 + 8})
	check(err)
	path := writeTemp(content)
	defer os.Remove(path)

	f, err := segy.Open(path)
	check(err)
	defer f.Close()
	samples := make([]float32, f.Samples)
	check(f.ReadUnbiased(samples, 0))
	check(f.Scan(0, 1, func(_ int, h *segy.Header) error {
		fmt.Println(f.UnsignedBits(), "bits:", samples, "times", f.WeightOf(h))
		return nil
	}))
	// Output: 32 bits: [-8 0 8] times 0.25
}

// This file holds IEEE floats, but its format code says IBM.
func ExampleFile_Miscoded() {
	samples := make([]float32, 1000)
	for k := range samples {
		samples[k] = float32(100 * math.Cos(0.37*float64(k)) * math.Exp(-float64(k)/200))
	}
	content := encodeTrace(segy.Encoder{Samples: len(samples), Interval: 4000}, segy.Header{}, samples)
	binary.BigEndian.PutUint16(content[3224:], 1)
	path := writeTemp(content)
	defer os.Remove(path)

	f, err := segy.Open(path)
	check(err)
	defer f.Close()
	first := make([]float32, 1)
	check(f.Read(first, 0, 0, 1))
	fmt.Println("miscoded:", f.Miscoded(), first)

	f.ReadAsStated()
	check(f.Read(first, 0, 0, 1))
	fmt.Println("as stated:", first)
	// Output:
	// miscoded: true [100]
	// as stated: [200]
}

// The binary header of this file says 2 ms, and its trace header 4 ms.
func ExampleIntervalConflict() {
	content := encodeTrace(segy.Encoder{Samples: 1, Interval: 4000}, segy.Header{}, []float32{0})
	binary.BigEndian.PutUint16(content[3216:], 2000)
	path := writeTemp(content)
	defer os.Remove(path)

	f, err := segy.Open(path)
	check(err)
	defer f.Close()
	fmt.Println("taken:", f.Interval, "other:", f.Conflict.Other)
	// Output: taken: 2000 other: 4000
}

// This reads traces that have no file headers, in a byte order that is known.
func ExampleOpenBare() {
	e := segy.Encoder{Samples: 2, Interval: 4000, LittleEndian: true, Bare: true}
	path := writeTemp(encodeTrace(e, segy.Header{}, []float32{1, -1}))
	defer os.Remove(path)

	f, err := segy.OpenBare(path, true)
	check(err)
	defer f.Close()
	check(f.Scan(0, f.Traces, func(trace int, h *segy.Header) error {
		fmt.Println("trace", trace, "has", h.Get(segy.SampleCount), "samples at", f.IntervalOf(h), "µs")
		return nil
	}))
	// Output: trace 0 has 2 samples at 4000 µs
}

// Several processes can fill one file, each writing its traces at their offsets.
func ExampleEncoder_Offset() {
	e := segy.Encoder{Samples: 1000, Interval: 2000}
	check(e.Check())
	fmt.Println("trace 10 starts at byte", e.Offset(10))
	// Output: trace 10 starts at byte 46000
}
