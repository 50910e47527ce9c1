package rsf

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"rtm.example/rtm/internal/sys/packed"
)

const (
	separator = "\f\f\x04" // between a header and the samples that follow it
	maxHeader = 4 << 20    // bytes
	maxAxes   = 9
)

// A header is the last value given to each key. Every program that touches a file appends to its header.
type header struct {
	values map[string]string
	end    int64 // where the samples start, or 0 if none follow
}

func readHeader(path string) (header, error) {
	f, err := packed.Open(path)
	if err != nil {
		return header{}, err
	}
	defer f.Close()
	text, err := bufio.NewReader(io.LimitReader(f, maxHeader)).ReadBytes(separator[2])
	if err != nil && !errors.Is(err, io.EOF) {
		return header{}, err
	}
	h := header{values: map[string]string{}}
	if bytes.HasSuffix(text, []byte(separator)) {
		h.end = int64(len(text))
	} else if int64(len(text)) < f.Size {
		return header{}, fmt.Errorf("%s is not an RSF header, which is text of at most %d MiB; name the header, not its binary", path, maxHeader>>20)
	}
	pair := regexp.MustCompile(`(?:^|[\s\x{feff}])(\w+)=(?:"([^"\n]*)"|'([^'\n]*)'|(\S*))`)
	for _, m := range pair.FindAllSubmatch(text, -1) {
		h.values[string(m[1])] = string(m[2]) + string(m[3]) + string(m[4])
	}
	return h, nil
}

func (h header) axes() (axes []Axis, err error) {
	if _, ok := h.values["n1"]; !ok {
		return nil, errors.New("it has no n1=, so it is not an RSF header; write each entry as key=value, with no spaces")
	}
	for k := 1; k <= maxAxes; k++ {
		digit := strconv.Itoa(k)
		a := Axis{Label: h.values["label"+digit], Unit: h.values["unit"+digit]}
		n := cmp.Or(h.values["n"+digit], "1")
		if a.N, err = strconv.Atoi(n); err != nil || a.N < 1 {
			return nil, fmt.Errorf("n%d=%.40q is not a length; correct the header", k, n)
		}
		if a.Origin, err = h.number("o" + digit); err != nil {
			return nil, err
		}
		if a.Step, err = h.number("d" + digit); err != nil {
			return nil, err
		}
		axes = append(axes, a)
	}
	for len(axes) > 1 && axes[len(axes)-1].N == 1 {
		axes = axes[:len(axes)-1]
	}
	return axes, nil
}

func (h header) number(key string) (float64, error) {
	v, err := strconv.ParseFloat(cmp.Or(h.values[key], "0"), 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, fmt.Errorf("%s=%.40q is not a number such as 12.5; correct the header", key, h.values[key])
	}
	return v, nil
}

func (h header) sampleType() (packed.Type, error) {
	format := cmp.Or(h.values["data_format"], "native_float")
	form, name, _ := strings.Cut(format, "_")
	t, ok := map[string]packed.Type{
		"float": {Kind: packed.Float, Size: 4}, "double": {Kind: packed.Float, Size: 8},
		"char": {Kind: packed.Signed, Size: 1}, "uchar": {Kind: packed.Unsigned, Size: 1},
		"short": {Kind: packed.Signed, Size: 2}, "int": {Kind: packed.Signed, Size: 4}, "long": {Kind: packed.Signed, Size: 8},
	}[name]
	if !ok || form != "native" && form != "xdr" {
		return t, fmt.Errorf("data_format=%.40q is not real binary numbers; convert it with sfdd form=native type=float", format)
	}
	t.Little = form == "native"
	return t, nil
}
