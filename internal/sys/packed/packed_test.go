package packed_test

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/packed"
)

func TestKnownEncodingsInBothByteOrders(t *testing.T) {
	for _, c := range []struct {
		kind  packed.Kind
		bytes string
		want  float64
	}{
		{packed.IBM, "\xc2\x76\xa0\x00", -118.625},
		{packed.IBM, "\x42\x01\x00\x00", 1}, // not normalised
		{packed.IBM, "\x00\x00\x00\x00", 0},
		{packed.IBM, "\x7f\xff\xff\xff", math.Inf(1)},
		{packed.Float, "\xc1\x00", -2.5},
		{packed.Float, "\x00\x01", 0x1p-24},
		{packed.Float, "\xfc\x00", math.Inf(-1)},
		{packed.Float, "\x3f\xc0\x00\x00", 1.5},
		{packed.Float, "\xc0\x04\x00\x00\x00\x00\x00\x00", -2.5},
		{packed.Signed, "\x80", -128},
		{packed.Signed, "\xff\xfe\x00", -512},
		{packed.Unsigned, "\xff\xfe", 65534},
		{packed.Unsigned, "\x80\x00\x00\x00\x00\x00\x00\x00", 0x1p63},
	} {
		b := []byte(c.bytes)
		for _, little := range []bool{false, true} {
			got := make([]float32, 2)
			packed.Type{Kind: c.kind, Size: len(b), Little: little}.Decode(got, slices.Repeat(b, 2))
			if float64(got[0]) != c.want || got[1] != got[0] {
				t.Errorf("kind %d, % x: got %v, want %g", c.kind, b, got, c.want)
			}
			slices.Reverse(b)
		}
	}
}

func TestWindowsOfBothOrders(t *testing.T) {
	const nx, ny, nz = 3, 70, 1200 // long enough rows for both gaps that are read and gaps that are skipped
	values := make([]float32, nx*ny*nz)
	for i := range values {
		values[i] = float32(i)
	}
	path := filepath.Join(t.TempDir(), "array")
	b, _ := binary.Append([]byte("head"), binary.BigEndian, values)
	if err := os.WriteFile(path, b, 0o666); err != nil {
		t.Fatal(err)
	}
	f, err := packed.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for fortran, stride := range map[bool]grid.Index{false: {ny * nz, nz, 1}, true: {1, nx, nx * ny}} {
		a := packed.Array{File: f, Start: 4, Type: packed.Type{Size: 4}, Shape: []int{nx, ny, nz}, Fortran: fortran}
		for _, box := range []grid.Box{{Max: grid.Index{nx, ny, nz}}, {Min: grid.Index{1, 5, 1190}, Max: grid.Index{3, 9, nz}}} {
			block, size := grid.NewBlock(box), box.Size()
			if err := a.Read(block.Data, box.Min[:], size[:]); err != nil {
				t.Fatal(err)
			}
			for i := range box.All() {
				if want := float32(i[0]*stride[0] + i[1]*stride[1] + i[2]*stride[2]); block.At(i) != want {
					t.Fatalf("Fortran %v, cell %v: got %g, want %g", fortran, i, block.At(i), want)
				}
			}
		}
		if a.Read(make([]float32, 2), []int{0, 0, nz - 1}, []int{1, 1, 2}) == nil {
			t.Error("read a window that passes the end of a row")
		}
	}
}
