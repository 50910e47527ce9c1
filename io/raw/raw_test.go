package raw_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rtm.example/rtm/io/raw"
)

func TestAWrongSizeGetsItsLikelyCause(t *testing.T) {
	path := filepath.Join(t.TempDir(), "vp.bin")
	for size, cause := range map[int]string{0: "empty", 280: "float64", 4940: "SEG-Y", 1340: ".su", 148: "Fortran", 168: "[6, 7]", 139: "truncated", 141: "header"} {
		if err := os.WriteFile(path, make([]byte, size), 0o666); err != nil {
			t.Fatal(err)
		}
		_, err := raw.Open(path, []int{5, 7})
		if e, ok := errors.AsType[*raw.SizeError](err); !ok || e.Want != 140 || e.Size != int64(size) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%d bytes: got %v, want %q", size, err, cause)
		}
	}
	for _, shape := range [][]int{nil, {0, 3}, {-1}, {1 << 40, 1 << 40}} {
		if _, err := raw.Open(path, shape); err == nil || !strings.Contains(err.Error(), "not the shape") {
			t.Errorf("shape %v: got %v", shape, err)
		}
	}
}

func Example() {
	file, err := os.CreateTemp("", "*.bin")
	if err != nil {
		log.Fatal(err)
	}
	defer os.Remove(file.Name())
	w, err := raw.NewWriter(file, []int{2, 3})
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(w.Write([]float32{1, 2, 3, 4, 5, 6}), w.Close(), file.Close()); err != nil {
		log.Fatal(err)
	}

	array, err := raw.Open(file.Name(), []int{2, 3})
	if err != nil {
		log.Fatal(err)
	}
	defer array.Close()
	row := make([]float32, 3)
	err = array.Read(row, []int{1, 0}, []int{1, 3})
	fmt.Println(array.Shape(), row, err)
	// Output: [2 3] [4 5 6] <nil>
}
