package packed

import (
	"fmt"
	"os"
)

// A File is a regular file open for reading. Its methods are safe for concurrent use.
type File struct {
	*os.File
	// Size is the length in bytes that the file had when it was opened.
	Size int64
}

// Open opens a regular file, whose parts can be read in any order.
func Open(path string) (*File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // Opening a pipe would block.
		return nil, fmt.Errorf("%s is a folder, device or pipe; name a file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &File{File: f, Size: info.Size()}, nil
}

// Fill reads exactly len(b) bytes at an offset. Its error names the file and the offset.
func (f *File) Fill(b []byte, at int64) error {
	if _, err := f.ReadAt(b, at); err != nil {
		return fmt.Errorf("reading %d bytes at byte %d of %s: %w", len(b), at, f.Name(), err)
	}
	return nil
}

// Records reads n records of length bytes each, such as the traces of a SEG-Y file or just their
// headers. Record i begins at byte start + i·stride. Records calls visit with each in turn, and the
// bytes are valid only during that call.
func (f *File) Records(start, stride int64, n, length int, visit func(i int, b []byte) error) error {
	const (
		// maxReadBytes is the size of a read that covers several records.
		maxReadBytes = 256 << 10
		// maxGapBytes is the largest gap between records that is read rather than skipped. Copying
		// that much takes about as long as one more system call.
		maxGapBytes = 4 << 10
	)
	if n <= 0 || length <= 0 {
		return nil
	}
	perRead := 1
	if stride-int64(length) <= maxGapBytes {
		perRead = max(1, min(n, int(maxReadBytes/stride)))
	}
	span := func(records int) int { return (records-1)*int(stride) + length }
	buffer := make([]byte, span(perRead))
	for first := 0; first < n; first += perRead {
		count := min(perRead, n-first)
		if err := f.Fill(buffer[:span(count)], start+int64(first)*stride); err != nil {
			return err
		}
		for i := range count {
			if err := visit(first+i, buffer[i*int(stride):][:length]); err != nil {
				return err
			}
		}
	}
	return nil
}
