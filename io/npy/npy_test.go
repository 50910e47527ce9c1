package npy_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	other "codeberg.org/sbinet/npyio/npy"

	"rtm.example/rtm/io/npy"
)

func build(version byte, header string, order binary.ByteOrder, values any) []byte {
	b := binary.LittleEndian.AppendUint16([]byte{0x93, 'N', 'U', 'M', 'P', 'Y', version, 0}, uint16(len(header)))
	if version > 1 {
		b = append(b, 0, 0)
	}
	b, _ = binary.Append(append(b, header...), order, values)
	return b
}

func open(t *testing.T, b []byte) (*npy.File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.npy")
	if err := os.WriteFile(path, b, 0o666); err != nil {
		t.Fatal(err)
	}
	f, err := npy.Open(path)
	if err == nil {
		t.Cleanup(func() { f.Close() })
	}
	return f, err
}

func forms() [][]byte {
	return [][]byte{
		build(1, "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }\n", binary.LittleEndian, []float32{1, 2, 3, 4, 5, -6}),
		build(2, "{'descr': '>f8', 'fortran_order': True, 'shape': (2L, 3L)}", binary.BigEndian, []float64{1, 4, 2, 5, 3, -6}),
		build(3, `{"shape":(2,3),"descr":"|i1","fortran_order":False}`, binary.BigEndian, []int8{1, 2, 3, 4, 5, -6}),
	}
}

func TestEveryFormGivesTheSameWindow(t *testing.T) {
	for i, b := range forms() {
		f, err := open(t, b)
		if err != nil {
			t.Fatal(err)
		}
		got := make([]float32, 4)
		if err := f.Read(got, []int{0, 1}, []int{2, 2}); err != nil || !slices.Equal(got, []float32{2, 3, 5, -6}) {
			t.Errorf("form %d: got %v, %v", i, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	array := func(version byte, descr, shape string) []byte {
		return build(version, fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s}", descr, shape), binary.LittleEndian, []float32{1, 2})
	}
	for want, b := range map[string][]byte{
		"not a .npy": nil, "version 4": array(4, "<f4", "(2,)"), "<c8": array(1, "<c8", "(1,)"),
		"truncated": array(1, "<f4", "(3,)"), "does not match": array(1, "<f4", "(4611686018427387906,)"),
	} {
		if _, err := open(t, b); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "a.npy") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnotherLibraryReadsWhatIsWritten(t *testing.T) {
	var b bytes.Buffer
	w, err := npy.NewWriter(&b, []int{2, 1, 2})
	if err != nil || b.Len()%64 != 0 {
		t.Fatalf("a header of %d bytes, %v", b.Len(), err)
	}
	if w.Write([]float32{1, 2, 3}) != nil || w.Close() == nil || w.Write([]float32{4, 5}) == nil || w.Write([]float32{4}) != nil || w.Close() != nil {
		t.Error("the writer does not insist on exactly 4 values")
	}
	r, err := other.NewReader(&b)
	if err != nil {
		t.Fatal(err)
	}
	var got []float32
	if err := r.Read(&got); err != nil || !slices.Equal(got, []float32{1, 2, 3, 4}) || !slices.Equal(r.Header.Descr.Shape, []int{2, 1, 2}) {
		t.Errorf("got %v of shape %v, %v", got, r.Header.Descr.Shape, err)
	}
}

func FuzzOpen(f *testing.F) {
	for _, b := range forms() {
		f.Add(b)
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		a, err := open(t, b)
		if err != nil {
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
	file, err := os.CreateTemp("", "*.npy")
	if err != nil {
		log.Fatal(err)
	}
	defer os.Remove(file.Name())
	w, err := npy.NewWriter(file, []int{2, 3})
	if err != nil {
		log.Fatal(err)
	}
	if err := w.Write([]float32{1, 2, 3, 4, 5, 6}); err != nil {
		log.Fatal(err)
	}
	file.Close()

	array, err := npy.Open(file.Name())
	if err != nil {
		log.Fatal(err)
	}
	defer array.Close()
	column := make([]float32, 2)
	err = array.Read(column, []int{0, 1}, []int{2, 1})
	fmt.Println(array.Shape(), column, err)
	// Output: [2 3] [2 5] <nil>
}
