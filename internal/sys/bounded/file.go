// Package bounded reads input within limits of size and nesting, so that a wrong file is refused
// before it takes much time or memory. The manual lists the limits.
//
// Its errors give only the cause. The caller adds the remedy, since it knows what the file should
// have been.
package bounded

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLarge marks a file that is over its limit.
var ErrTooLarge = errors.New("over the limit")

// pipeTimeout is how long the writer of a pipe has to deliver all of its contents.
const pipeTimeout = 5 * time.Second

// ReadFile returns the contents of a file or pipe of at most limit bytes. It refuses a larger file
// without reading it. It refuses a folder, or a device other than /dev/null, without opening it.
func ReadFile(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	switch {
	case path == os.DevNull:
		return nil, nil
	case info.Mode().Type() == fs.ModeNamedPipe:
		return readPipe(path, limit, pipeTimeout)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is a folder or a device, not a file", path)
	}
	if err := CheckSize(path, info.Size(), limit); err != nil {
		return nil, err
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return readAtMost(f, info.Size(), limit)
}

// ReadText is [ReadFile] for text in UTF-8 or, with a byte-order mark, in UTF-16.
// It returns UTF-8 without the mark.
func ReadText(path string, limit int64) (string, error) {
	stored, err := ReadFile(path, limit)
	if err != nil {
		return "", err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), stored)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return "", fmt.Errorf("%s is not a text file", path)
	}
	return string(text), nil
}

// CheckSize returns [ErrTooLarge] if a size in bytes is over the limit. The name is that of the
// file or other input, for the message.
func CheckSize(name string, size, limit int64) error {
	if size <= limit {
		return nil
	}
	return fmt.Errorf("%s has %s bytes, which is %w of %s",
		name, humanize.Comma(size), ErrTooLarge, humanize.IBytes(uint64(limit)))
}

// readPipe reads what a shell passes as <(command), or a named pipe.
func readPipe(path string, limit int64, timeout time.Duration) ([]byte, error) {
	// Without O_NONBLOCK, opening a pipe that has no writer would wait for ever.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if err := f.SetReadDeadline(time.Now().Add(timeout)); err != nil {
		return nil, err
	}
	// A pipe has a lower limit than a file, since its size is known only once it has been read.
	const maxPipeBytes = 64 << 20
	data, err := readAtMost(f, 0, min(limit, maxPipeBytes))
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, fmt.Errorf("%s is a pipe that did not end within %v", path, timeout)
	}
	if err != nil {
		return nil, err
	}
	if len(data) == 0 {
		return nil, fmt.Errorf("%s is a pipe to which nothing is written", path)
	}
	return data, nil
}

// readAtMost reads a file to its end, unless it has more than limit bytes. The size is only the
// expected one: a file may be growing, and those in /proc report a size of 0.
func readAtMost(f *os.File, size, limit int64) ([]byte, error) {
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(f, limit+1)); err != nil {
		return nil, err
	}
	if int64(data.Len()) > limit {
		return nil, fmt.Errorf("%s is %w of %s", f.Name(), ErrTooLarge, humanize.IBytes(uint64(limit)))
	}
	return data.Bytes(), nil
}
