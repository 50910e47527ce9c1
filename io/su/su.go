// Package su reads and writes Seismic Unix files, in either byte order.
//
// An SU file is SEG-Y traces of IEEE floats with no file headers, so it is read through a [segy.File]
// and written through a [segy.Encoder]. Bytes 181-240 of its trace headers are its own: see [Axes].
package su

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"rtm.example/rtm/io/segy"
)

// hasExtension reports whether a path ends in .su, in any case.
func hasExtension(path string) bool { return strings.EqualFold(filepath.Ext(path), ".su") }

// OpenAny opens an SU file if the path is [Named] so, and else a SEG-Y file.
func OpenAny(path string) (*segy.File, error) {
	open, other, hint := segy.Open, Open, "%s is not SEG-Y but reads as SU; end its name in .su"
	if hasExtension(path) {
		open, other, hint = Open, segy.Open, "%s is not SU but reads as SEG-Y; end its name in .sgy"
	}
	f, err := open(path)
	if err != nil {
		if f, otherErr := other(path); otherErr == nil && f.Close() == nil && f.Traces > 1 {
			return nil, fmt.Errorf(hint, path)
		}
	}
	return f, err
}

// EncoderFor returns an encoder of little-endian SU, as today's machines write it, if the path is [Named] so,
// and else of big-endian SEG-Y. Clear its LittleEndian for the SU of an XDR build.
func EncoderFor(path string, samples, interval int) segy.Encoder {
	return segy.Encoder{Samples: samples, Interval: interval, Bare: hasExtension(path), LittleEndian: hasExtension(path)}
}

// Axes are the step and first value along a trace (D1, F1) and across traces (D2, F2), which SU keeps
// for data that are not in time. A step of 0 means that the file does not give it.
type Axes struct{ D1, F1, D2, F2 float32 }

const atAxes = 181

// AxesOf returns the axes in a header of an SU file.
func AxesOf(h *segy.Header) Axes {
	at := func(i int) float32 {
		return math.Float32frombits(uint32(h.At(segy.Place{Byte: atAxes + 4*i, Size: 4})))
	}
	return Axes{at(0), at(1), at(2), at(3)}
}

// Store puts the axes in a header, over SEG-Y's CDP coordinates and line numbers.
func (a Axes) Store(h *segy.Header) {
	for i, v := range [...]float32{a.D1, a.F1, a.D2, a.F2} {
		_ = h.Set(segy.Field(atAxes+4*i), int(int32(math.Float32bits(v)))) // four bytes always fit
	}
}
