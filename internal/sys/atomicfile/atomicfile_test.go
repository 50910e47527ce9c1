package atomicfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rtm.example/rtm/internal/sys/atomicfile"
)

func text(s string, result error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return errors.Join(err, result)
	}
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "folders", "image")
	if err := atomicfile.Write(path, text("old", nil)); err != nil {
		t.Fatal(err)
	}
	err := atomicfile.Write(path, text(strings.Repeat("x", 3<<20), io.ErrNoProgress))
	if !errors.Is(err, io.ErrNoProgress) || !strings.Contains(err.Error(), path) {
		t.Errorf("error %v lacks the cause or the path", err)
	}
	got, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); string(got) != "old" || len(entries) != 1 {
		t.Errorf("the file has %d bytes and its folder holds %v", len(got), entries)
	}
}

func TestPermissionsAreThoseOfAnyNewFile(t *testing.T) {
	ours, plain := filepath.Join(t.TempDir(), "ours"), filepath.Join(t.TempDir(), "plain")
	if err := errors.Join(atomicfile.Write(ours, text("", nil)), os.WriteFile(plain, nil, 0o666)); err != nil {
		t.Fatal(err)
	}
	got, _ := os.Stat(ours)
	if want, _ := os.Stat(plain); got.Mode() != want.Mode() {
		t.Errorf("mode %v, want %v", got.Mode(), want.Mode())
	}
}

func TestCheckNamesTheObstacleAndLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("file", nil, 0o666); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"a/b/image": "", "file": "", ".": "is a folder", "file/a/image": "file is a file", strings.Repeat("n", 300): "too long",
	} {
		if err := atomicfile.Check(path); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
	if entries, _ := os.ReadDir("."); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}
