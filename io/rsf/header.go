package rsf

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rtm.example/rtm/internal/sys/packed"
)

const (
	// endOfHeader separates a header from samples that follow it in the same file.
	endOfHeader   = "\f\f\x04"
	maxHeaderSize = 4 << 20 // bytes
	maxAxes       = 9
)

// A header holds the key=value entries of an RSF header. Every program that processes a file appends
// to its header, so the last value of a key is the one that counts.
type header struct {
	values map[string]string
	// samplesOffset is where the samples start in the header's own file, or 0 if none follow it.
	samplesOffset int64
}

func readHeader(path string) (header, error) {
	f, err := packed.Open(path)
	if err != nil {
		return header{}, err
	}
	defer f.Close()
	lastByte := endOfHeader[len(endOfHeader)-1]
	text, err := bufio.NewReader(io.LimitReader(f, maxHeaderSize)).ReadBytes(lastByte)
	if err != nil && !errors.Is(err, io.EOF) {
		return header{}, err
	}

	h := header{values: map[string]string{}}
	switch {
	case bytes.HasSuffix(text, []byte(endOfHeader)):
		h.samplesOffset = int64(len(text))
	case int64(len(text)) < f.Size:
		return header{}, fmt.Errorf("%s is not an RSF header, which is text of at most %d MiB; "+
			"name the header, not its binary", path, maxHeaderSize>>20)
	}
	text = regexp.MustCompile(`(?m)^[ \t]*#.*`).ReplaceAll(text, nil) // Such a line is a comment.
	// SEP also separates entries by commas. One inside quotes, or in a number such as 12,5, stays.
	quotedOrComma := regexp.MustCompile(`"[^"\n]*"|'[^'\n]*'|,(?:\w+=|\s|$)`)
	for _, m := range quotedOrComma.FindAllIndex(text, -1) {
		if text[m[0]] == ',' {
			text[m[0]] = ' '
		}
	}
	// An entry follows a blank or a byte order mark. Its value is in double quotes, in single quotes
	// or bare, so only one of the last three groups captures anything.
	entry := regexp.MustCompile(`(?:^|[\s\x{feff}])(\w+)=(?:"([^"\n]*)"|'([^'\n]*)'|(\S*))`)
	for _, m := range entry.FindAllSubmatch(text, -1) {
		h.values[string(m[1])] = string(m[2]) + string(m[3]) + string(m[4])
	}
	return h, nil
}

// axes returns the axes from n1 to the last one that is longer than 1.
func (h header) axes() ([]Axis, error) {
	if _, ok := h.values["n1"]; !ok {
		return nil, errors.New("it has no n1=, so it is not an RSF header; " +
			"write each entry as key=value, with no spaces")
	}
	var axes []Axis
	for k := 1; k <= maxAxes; k++ {
		a, err := h.axis(k)
		if err != nil {
			return nil, err
		}
		axes = append(axes, a)
	}
	for len(axes) > 1 && axes[len(axes)-1].N == 1 {
		axes = axes[:len(axes)-1]
	}
	return axes, nil
}

// axis returns the axis that nk, ok, dk, labelk and unitk describe, where k counts from 1.
func (h header) axis(k int) (Axis, error) {
	digit := strconv.Itoa(k)
	length := cmp.Or(h.values["n"+digit], "1")
	n, err := strconv.Atoi(length)
	if err != nil || n < 1 {
		return Axis{}, fmt.Errorf("n%d=%.40q is not a length; correct the header", k, length)
	}
	origin, err := h.number("o" + digit)
	if err != nil {
		return Axis{}, err
	}
	step, err := h.number("d" + digit)
	if err != nil {
		return Axis{}, err
	}
	return Axis{N: n, Origin: origin, Step: step, Label: h.values["label"+digit], Unit: h.values["unit"+digit]}, nil
}

// number returns the finite value of a key, or 0 if the header lacks the key.
func (h header) number(key string) (float64, error) {
	v, err := strconv.ParseFloat(cmp.Or(h.values[key], "0"), 64)
	if err != nil || !finite(v) {
		return 0, fmt.Errorf("%s=%.40q is not a number such as 12.5; correct the header", key, h.values[key])
	}
	return v, nil
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// sampleType parses data_format, which is a form and a C type, as in "native_float". The native form
// is taken to be little-endian, and XDR is big-endian. The name of the header decides the default.
func (h header) sampleType(headerPath string) (packed.Type, error) {
	types := map[string]packed.Type{
		"float":  {Kind: packed.Float, Size: 4},
		"double": {Kind: packed.Float, Size: 8},
		"char":   {Kind: packed.Signed, Size: 1},
		"uchar":  {Kind: packed.Unsigned, Size: 1},
		"short":  {Kind: packed.Signed, Size: 2},
		"int":    {Kind: packed.Signed, Size: 4},
		"long":   {Kind: packed.Signed, Size: 8},
	}
	usual := "native_float"
	if slices.Contains([]string{".H", ".h", ".HH"}, filepath.Ext(headerPath)) {
		usual = "xdr_float"
	}
	format := cmp.Or(h.values["data_format"], usual)
	form, name, _ := strings.Cut(format, "_")
	t, ok := types[name]
	if !ok || form != "native" && form != "xdr" {
		return packed.Type{}, fmt.Errorf("data_format=%.40q is not real binary numbers; "+
			"convert it with sfdd form=native type=float", format)
	}
	t.Little = form == "native"
	return t, nil
}
