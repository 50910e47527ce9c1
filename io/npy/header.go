package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"rtm.example/rtm/internal/sys/packed"
)

// A .npy file starts with the magic string, a major and a minor version byte, the little-endian
// length of the header's text, and that text. The text is a Python dictionary such as
//
//	{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
//
// The npyio library does not serve here. Its reader lacks version 3.0, and panics on a header that
// is not spelt as NumPy spells it. Its writer needs the whole array in memory.
const (
	magic        = "\x93NUMPY"
	lengthOffset = len(magic) + 2
)

// readHeader returns the array that a file's header describes.
func readHeader(f *packed.File) (packed.Array, error) {
	text, start, err := readHeaderText(f)
	if err != nil {
		return packed.Array{}, err
	}
	elementType, err := parseType(lookUp(text, "descr", `['"]([^'"]*)['"]`))
	if err != nil {
		return packed.Array{}, err
	}
	fortran := lookUp(text, "fortran_order", `(True|False)`)
	tuple := lookUp(text, "shape", `(\([^)]*\))`)
	if fortran == "" || tuple == "" {
		return packed.Array{}, errors.New("the header lacks its order or shape; " +
			"save the array again with numpy.save")
	}
	shape, err := parseShape(tuple)
	if err != nil {
		return packed.Array{}, err
	}
	if want, ok := packed.Bytes(shape, elementType.Size); !ok || want != f.Size-start {
		return packed.Array{}, fmt.Errorf("the shape %v of %d-byte values does not match "+
			"the %d bytes after the header; the file is truncated or damaged, so copy it again",
			shape, elementType.Size, f.Size-start)
	}
	return packed.Array{File: f, Start: start, Type: elementType, Shape: shape, Fortran: fortran == "True"}, nil
}

// readHeaderText returns the dictionary that describes the array, and the offset of its elements.
func readHeaderText(f *packed.File) (text string, start int64, err error) {
	const maxHeaderSize = 1 << 16
	b := make([]byte, min(f.Size, maxHeaderSize))
	if err := f.Fill(b, 0); err != nil {
		return "", 0, err
	}
	if len(b) < lengthOffset+4 || string(b[:len(magic)]) != magic {
		return "", 0, errors.New("this is not a .npy file; save the array with numpy.save")
	}
	length := packed.Type{Little: true}
	switch version := b[len(magic)]; version {
	case 1:
		length.Size = 2
	case 2, 3:
		length.Size = 4
	default:
		return "", 0, fmt.Errorf(".npy version %d is unknown; versions 1 to 3 are read", version)
	}
	textOffset := int64(lengthOffset + length.Size)
	start = textOffset + int64(length.Bits(b[lengthOffset:]))
	if start > int64(len(b)) {
		return "", 0, fmt.Errorf("a header of %d bytes is too long; "+
			"the file is truncated or damaged, so copy it again", start)
	}
	return string(b[textOffset:start]), start, nil
}

// lookUp returns the part of a key's value that valuePattern captures, or "" if it does not match.
func lookUp(dictionary, key, valuePattern string) string {
	match := regexp.MustCompile(`['"]` + key + `['"]\s*:\s*` + valuePattern).FindStringSubmatch(dictionary)
	if match == nil {
		return ""
	}
	return match[1]
}

// parseType parses a NumPy type such as "<f4": the byte order, the kind, and the size in bytes.
func parseType(descr string) (packed.Type, error) {
	if !regexp.MustCompile(`^([<>](f[248]|[iu][1248])|\|[iu]1)$`).MatchString(descr) {
		return packed.Type{}, fmt.Errorf("the element type %.20q is not a plain real number; "+
			"save the array as float32", descr)
	}
	kinds := map[byte]packed.Kind{'f': packed.Float, 'i': packed.Signed, 'u': packed.Unsigned}
	return packed.Type{Kind: kinds[descr[1]], Size: int(descr[2] - '0'), Little: descr[0] == '<'}, nil
}

// parseShape parses a tuple such as "(2, 3)". Python 2 wrote it as "(2L, 3L)".
func parseShape(tuple string) ([]int, error) {
	isSeparator := func(r rune) bool { return strings.ContainsRune("(), L", r) }
	var shape []int
	for word := range strings.FieldsFuncSeq(tuple, isSeparator) {
		n, err := strconv.Atoi(word)
		if err != nil {
			return nil, fmt.Errorf("the shape %.60q is not a list of lengths; "+
				"save the array again with numpy.save", tuple)
		}
		shape = append(shape, n)
	}
	return shape, nil
}

// formatHeader returns the version 1.0 header of a little-endian float32 array in C order.
func formatHeader(shape []int) []byte {
	var lengths strings.Builder
	for _, n := range shape {
		fmt.Fprintf(&lengths, "%d,", n)
	}
	text := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%s), }", &lengths)

	// Blanks and a newline pad the text, so that the elements start at a multiple of 64 bytes.
	const alignment, textOffset = 64, lengthOffset + 2
	text += strings.Repeat(" ", alignment-1-(textOffset+len(text))%alignment) + "\n"

	header := []byte(magic + "\x01\x00")
	header = binary.LittleEndian.AppendUint16(header, uint16(len(text)))
	return append(header, text...)
}
