// Package filekind tells from a file's first bytes what it is. The extension of a name chooses the
// reader, and a reader that is given another format can only report damage. This package names the
// real cause.
package filekind

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rtm.example/rtm/internal/sys/packed"
)

// A kind is a format that the contents of a file show. The zero value stands for any other.
type kind struct {
	// name completes the sentence "It is …".
	name string
	// extensions lists those under which the kind is read. If there are none, cure says what to do.
	extensions []string
	cure       string
}

// table is the name of the kind of a text table of numbers.
const table = "a table of numbers in text"

// Check returns an error if the contents of a file are of a known kind that is not read, or not under
// that name.
func Check(path string) error {
	k := kindOf(path)
	if k.name == "" || slices.Contains(k.extensions, strings.ToLower(filepath.Ext(path))) {
		return nil
	}
	return fmt.Errorf("%s is %s; %s", path, k.name, k.cure)
}

// Explain returns the error of [Check], if there is one, in place of an error in reading the file.
func Explain(path string, readErr error) error {
	if err := Check(path); err != nil {
		return err
	}
	return readErr
}

// ExplainTable is [Explain] for a reader that also takes a text table, under any other extension. The
// cure replaces that of the kind, if it is not "".
func ExplainTable(path string, readErr error, cure string) error {
	k := kindOf(path)
	if k.name == table || Check(path) == nil {
		return readErr
	}
	return fmt.Errorf("%s is %s; %s", path, k.name, cmp.Or(cure, k.cure))
}

// kindOf returns the kind of a file. It returns the zero value if the file cannot be read.
func kindOf(path string) kind {
	const headBytes = 4096
	f, err := packed.Open(path)
	if err != nil {
		return kind{}
	}
	defer f.Close()
	head := make([]byte, min(f.Size, headBytes))
	if f.Fill(head, 0) != nil {
		return kind{}
	}
	for _, recognise := range []func(*packed.File, []byte) kind{bySignature, asTraces, asText, asRecords} {
		if k := recognise(f, head); k.name != "" {
			return k
		}
	}
	return kind{}
}

// bySignature recognises the formats that start with fixed bytes.
func bySignature(_ *packed.File, head []byte) kind {
	const export = "save the array in it with numpy.save"
	for signature, k := range map[string]kind{
		"\x93NUMPY":         {"a NumPy array", []string{".npy"}, "end its name in .npy"},
		"PK\x03\x04":        {"a zip or .npz archive", nil, "unpack it with unzip, and name the file from it"},
		"\x1f\x8b\x08":      {"compressed", nil, "unpack it with gunzip"},
		"BZh91AY&SY":        {"compressed", nil, "unpack it with bunzip2"},
		"\xfd7zXZ\x00":      {"compressed", nil, "unpack it with unxz"},
		"\x28\xb5\x2f\xfd":  {"compressed", nil, "unpack it with unzstd"},
		"\x89HDF\r\n\x1a\n": {"an HDF5, NetCDF-4 or JLD2 file", nil, export},
		"CDF\x01":           {"a NetCDF file", nil, export},
		"CDF\x02":           {"a NetCDF file", nil, export},
		"CDF\x05":           {"a NetCDF file", nil, export},
		"MATLAB ":           {"a MATLAB file", nil, export},
		"II*\x00":           {"a TIFF image", nil, export},
		"MM\x00*":           {"a TIFF image", nil, export},
		"\xd0\xcf\x11\xe0":  {"an Excel workbook", nil, "save its sheet as CSV"},
		"VBS\x00":           {"a ZGY cube", nil, "export it as SEG-Y"},

		"version https://git-lfs": {"a Git LFS pointer, and not the data", nil, "fetch them with git lfs pull"},
	} {
		if bytes.HasPrefix(head, []byte(signature)) {
			return k
		}
	}
	return kind{}
}

func byteOrders() [2]binary.ByteOrder {
	return [...]binary.ByteOrder{binary.BigEndian, binary.LittleEndian}
}

// asTraces recognises SEG-Y and SU, by a sample count that divides the file into whole traces.
func asTraces(f *packed.File, head []byte) kind {
	const (
		fileHeaders, traceHeader           = 3600, 240
		countInBinary, format, countInSelf = 3220, 3224, 114 // offsets of two-byte fields
	)
	sampleBytes := map[uint16]int64{1: 4, 2: 4, 3: 2, 5: 4, 6: 8, 8: 1}
	for _, order := range byteOrders() {
		if len(head) > fileHeaders {
			samples := int64(order.Uint16(head[countInBinary:])) * sampleBytes[order.Uint16(head[format:])]
			if samples > 0 && (f.Size-fileHeaders)%(traceHeader+samples) == 0 {
				return kind{"SEG-Y", []string{".sgy", ".segy"}, "end its name in .sgy"}
			}
		}
		if len(head) < traceHeader {
			continue
		}
		// Samples of one value repeat as a header does, but a header has fields that are zero.
		count, second := head[countInSelf:][:2], make([]byte, 2)
		trace := traceHeader + 4*int64(order.Uint16(count))
		repeats := f.Fill(second, trace+countInSelf) == nil && bytes.Equal(count, second)
		hasZeros := bytes.Contains(head[:traceHeader], make([]byte, 8))
		if trace > traceHeader && f.Size%trace == 0 && repeats && hasZeros {
			return kind{"SU", []string{".su"}, "end its name in .su"}
		}
	}
	return kind{}
}

var (
	firstAxisLength = regexp.MustCompile(`(^|\s)n1=["']?\d`)
	webPage         = regexp.MustCompile(`(?i)^\s*<(!doctype html|html)`)
	controlByte     = regexp.MustCompile(`[\x00-\x08\x0e-\x1f]`)
	linesOfNumbers  = regexp.MustCompile(`(?m)(^[-+.,;\t eE\d]*\d[.,;\t \r]*\n){3}`)
)

// asText recognises the kinds of text.
func asText(_ *packed.File, head []byte) kind {
	text, _, _ := bytes.Cut(head, []byte("\f\f\x04")) // The samples of RSF may follow that mark.
	switch {
	case controlByte.Match(text):
		return kind{}
	case firstAxisLength.Match(text):
		extensions := []string{".rsf", ".hh", ".h"}
		return kind{"a text header in RSF or SEP format", extensions, "end its name in .rsf, or in .H for SEP"}
	case webPage.Match(text):
		return kind{"a web page, and not the data", nil, "download the file again"}
	case linesOfNumbers.Match(text):
		return kind{table, nil, "put the values on their grid, and save the array with numpy.save"}
	}
	return kind{}
}

const markerBytes = 4

// asRecords recognises a sequential Fortran file, in which each record lies between two copies of its
// length. An array of one value has such copies too, but also between them.
func asRecords(f *packed.File, head []byte) kind {
	if len(head) < 2*markerBytes || bytes.Equal(head[:markerBytes], head[markerBytes:2*markerBytes]) {
		return kind{}
	}
	for _, order := range byteOrders() {
		end, ok := recordEnd(f, order, 0)
		if ok && end < f.Size {
			_, ok = recordEnd(f, order, end)
		}
		if ok {
			return kind{"a sequential Fortran file, with record markers", nil, "write it with stream access"}
		}
	}
	return kind{}
}

// recordEnd returns the offset after the Fortran record that starts at an offset, if one does.
func recordEnd(f *packed.File, order binary.ByteOrder, start int64) (end int64, ok bool) {
	var opening, closing [markerBytes]byte
	if f.Fill(opening[:], start) != nil {
		return 0, false
	}
	length := int64(order.Uint32(opening[:]))
	ok = length > 0 && f.Fill(closing[:], start+markerBytes+length) == nil && opening == closing
	return start + length + 2*markerBytes, ok
}

// HeaderOf returns the RSF or SEP header beside a file of samples whose name ends in @, or "".
func HeaderOf(path string) string {
	header, isSamples := strings.CutSuffix(path, "@")
	if _, err := os.Stat(header); err != nil || !isSamples {
		return ""
	}
	return header
}
