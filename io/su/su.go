// Package su reads and writes Seismic Unix files, in either byte order.
//
// An SU file is SEG-Y traces of IEEE floats with no file headers, so it is read through a
// [segy.File] and written through a [segy.Encoder]. SU has its own use for bytes 181-240 of the
// trace headers: see [Axes].
package su

import (
	"fmt"
	"path/filepath"
	"strings"

	"rtm.example/rtm/io/segy"
)

// hasExtension reports whether a path ends in .su, in either case.
func hasExtension(path string) bool { return strings.EqualFold(filepath.Ext(path), ".su") }

// Open opens an SU file. Nothing in such a file marks its byte order, so Open chooses the order in
// which the first trace's sample count divides the file and recurs in the second trace. If both
// orders pass, it chooses the one that gives the more plausible numbers.
func Open(path string) (*segy.File, error) { return openSU(path, segy.Options{}) }

func openSU(path string, o segy.Options) (*segy.File, error) {
	littleEndian, err := isLittleEndian(path)
	if err != nil {
		return nil, err
	}
	return o.OpenBare(path, littleEndian)
}

// OpenAny opens an SU file if the path ends in .su, and a SEG-Y file otherwise. If the file is in
// the other of the two formats, the error says so.
func OpenAny(path string) (*segy.File, error) { return OpenWith(path, segy.Options{}) }

// OpenWith is like [OpenAny], with the options in place of what the headers say.
func OpenWith(path string, o segy.Options) (*segy.File, error) {
	open, openOther := o.Open, Open
	wrongName := "%s is not SEG-Y but reads as SU; end its name in .su"
	if hasExtension(path) {
		open = func(path string) (*segy.File, error) { return openSU(path, o) }
		openOther = segy.Open
		wrongName = "%s is not SU but reads as SEG-Y; end its name in .sgy"
	}
	f, err := open(path)
	if err == nil {
		return f, nil
	}
	other, otherErr := openOther(path)
	if otherErr != nil {
		return nil, err
	}
	defer other.Close()
	if other.Traces > 1 { // A single trace can fit the file's size by chance.
		return nil, fmt.Errorf(wrongName, path)
	}
	return nil, err
}

// EncoderFor returns an encoder of SU if the path ends in .su, and of SEG-Y otherwise. The interval
// is in microseconds. Both are big-endian, as segyio and a default build of Seismic Unix expect. Set
// the encoder's LittleEndian for an installation of SU that was built without XDR.
func EncoderFor(path string, samples, interval int) segy.Encoder {
	return segy.Encoder{Samples: samples, Interval: interval, Bare: hasExtension(path)}
}
