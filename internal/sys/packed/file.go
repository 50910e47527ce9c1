package packed

import (
	"fmt"
	"os"
)

// A File is a regular file open for reading. Its methods are safe for concurrent use.
type File struct {
	*os.File
	Size int64
}

// Open opens a file that can be read in any order.
func Open(path string) (*File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // opening a pipe would block
		return nil, fmt.Errorf("%s is a folder, device or pipe; name a file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &File{f, info.Size()}, nil
}

// Fill reads len(b) bytes at an offset.
func (f *File) Fill(b []byte, at int64) error {
	if _, err := f.ReadAt(b, at); err != nil {
		return fmt.Errorf("reading %d bytes at byte %d of %s: %w", len(b), at, f.Name(), err)
	}
	return nil
}

// Records calls visit with the length bytes at start + i·stride, for each i below n.
// The bytes are valid during the call only.
func (f *File) Records(start, stride int64, n, length int, visit func(i int, b []byte) error) error {
	const (
		chunk    = 256 << 10
		cheapGap = 4 << 10 // copying this much costs about one system call
	)
	if n <= 0 || length <= 0 {
		return nil
	}
	batch := 1
	if stride-int64(length) <= cheapGap {
		batch = max(1, min(n, int(chunk/stride)))
	}
	buf := make([]byte, (batch-1)*int(stride)+length)
	for first := 0; first < n; first += batch {
		count := min(batch, n-first)
		if err := f.Fill(buf[:(count-1)*int(stride)+length], start+int64(first)*stride); err != nil {
			return err
		}
		for i := range count {
			if err := visit(first+i, buf[i*int(stride):][:length]); err != nil {
				return err
			}
		}
	}
	return nil
}
