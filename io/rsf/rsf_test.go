package rsf_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/io/rsf"
)

func encode(order binary.ByteOrder, values any) string {
	b, _ := binary.Append(nil, order, values)
	return string(b)
}

func six() string { return encode(binary.LittleEndian, []float32{1, 2, 3, 4, 5, -6}) }

// open opens a header in a folder of binaries, with DIR standing for that folder.
func open(t *testing.T, header string) (*rsf.File, error) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{
		"a.rsf": strings.ReplaceAll(header, "DIR", dir), "a.rsf@": six(), "my data.bin": six(),
		"xdr": encode(binary.BigEndian, []float64{1, 2, 3, 4, 5, -6}), "short": encode(binary.LittleEndian, []int16{1, 2, 3, 4, 5, -6}),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	f, err := rsf.Open(filepath.Join(dir, "a.rsf"))
	if err == nil {
		t.Cleanup(func() { f.Close() })
	}
	return f, err
}

func forms() map[string]string {
	const axes = "n1=3 n2=2 d1=0.5 o1=-1 unit1=km "
	return map[string]string{
		"relative":       axes + "in=./a.rsf@",
		"absolute":       axes + `in="DIR/a.rsf@"`,
		"quoted":         axes + `in="my data.bin" label1="two n1=7 words"`,
		"single quotes":  axes + `in='my data.bin'`,
		"copied":         axes + `in="/var/tmp/elsewhere/a.rsf@"`,
		"attached":       axes + "in=\"stdout\"\n\tin=\"stdin\"\n\n\f\f\x04" + six(),
		"repeated":       "n1=9 n2=9 n3=9 d1=7 in=gone\n2.1\tsfwindow\trun/n1=4:\tme@here\n" + axes + "n3=1 in=a.rsf@ --n1=5",
		"xdr":            axes + "in=xdr data_format=xdr_double esize=8",
		"short":          axes + `in=short data_format="native_short"`,
		"from a Windows": "\ufeff" + strings.ReplaceAll(axes+"in=a.rsf@ ", " ", "\r\n"),
	}
}

func TestEveryFormGivesTheSameArray(t *testing.T) {
	for name, header := range forms() {
		f, err := open(t, header)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		got := make([]float32, 4)
		if err := f.Read(got, []int{0, 1}, []int{2, 2}); err != nil || !slices.Equal(got, []float32{2, 3, 5, -6}) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
		if a := f.Axes[0]; !slices.Equal(f.Shape(), []int{2, 3}) || a.Step != 0.5 || a.Origin != -1 || a.Unit != "km" {
			t.Errorf("%s: got the axes %+v", name, f.Axes)
		}
	}
}

func refusals() map[string]string {
	return map[string]string{
		"":                                      "no n1=",
		"n1 = 6 in=a.rsf@":                      "no spaces",
		"n1=6 in=/data/gone.rsf@":               `"/data/gone.rsf@" is missing`,
		"n1=6 in=\x1b[2Jgone":                   `"\x1b[2Jgone" is missing`,
		"n1=6 in=stdin":                         "no samples follow",
		"n1=6 in=.":                             "folder",
		"n1=3 in=a.rsf@":                        "need 12 bytes",
		"n1=7 in=a.rsf@":                        "has 24 bytes",
		"n1=-6 in=a.rsf@":                       `n1="-6"`,
		"n1=6 d1=12,5 in=a.rsf@":                `d1="12,5"`,
		"n1=6 o1=nan in=a.rsf@":                 `o1="nan"`,
		"n1=3 data_format=native_complex":       "sfdd",
		"n1=6 data_format=ascii_float":          "sfdd",
		"n1=6 n2=4611686018427387905 in=a.rsf@": "has 24 bytes",
		"\x00\x04\x00\x00":                      "not its binary",
	}
}

func TestRefusalsNameTheHeaderAndTheCause(t *testing.T) {
	for header, want := range refusals() {
		if _, err := open(t, header); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "a.rsf") {
			t.Errorf("%q: got %v, want %q", header, err, want)
		}
	}
}

func TestNotesAndLabelsCannotChangeWhatIsWritten(t *testing.T) {
	var b bytes.Buffer
	axes := []rsf.Axis{{N: 3, Origin: 6477000.125, Step: 0.1, Unit: "m"}, {N: 2, Step: 1, Label: `" n1=1 "`}}
	w, err := rsf.NewWriter(&b, axes, "n3=4", "\f\f\x04")
	if err != nil || errors.Join(w.Write(make([]float32, 6)), w.Close()) != nil {
		t.Fatal("cannot write: ", err)
	}
	if f, err := open(t, b.String()); err != nil || len(f.Axes) != 2 || f.Axes[0] != axes[0] {
		t.Errorf("got %+v, %v", f, err)
	}
}

func FuzzOpen(f *testing.F) {
	for _, header := range forms() {
		f.Add(header)
	}
	for header := range refusals() {
		f.Add(header)
	}
	f.Fuzz(func(t *testing.T, header string) {
		header = strings.ReplaceAll(header, "/", "") // keeps in= within the test's folder
		a, err := open(t, header)
		if err != nil {
			if strings.ContainsAny(err.Error(), "\x1b\a\r") {
				t.Errorf("%q is not fit for a terminal", err)
			}
			return
		}
		shape, n := a.Shape(), 1
		for _, length := range shape {
			n *= length
		}
		if err := a.Read(make([]float32, n), make([]int, len(shape)), shape); err != nil {
			t.Errorf("opened, but cannot be read: %v", err)
		}
	})
}

func Example() {
	file, err := os.CreateTemp("", "*.rsf")
	if err != nil {
		log.Fatal(err)
	}
	defer os.Remove(file.Name())
	w, err := rsf.NewWriter(file, []rsf.Axis{{N: 3, Step: 10, Label: "Depth", Unit: "m"}, {N: 2, Step: 25, Label: "X", Unit: "m"}})
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(w.Write([]float32{1, 2, 3, 4, 5, 6}), w.Close(), file.Close()); err != nil {
		log.Fatal(err)
	}

	model, err := rsf.Open(file.Name())
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()
	trace := make([]float32, model.Axes[0].N)
	err = model.Read(trace, []int{1, 0}, []int{1, len(trace)})
	fmt.Println(model.Axes[0].Label, trace, err)
	// Output: Depth [4 5 6] <nil>
}
