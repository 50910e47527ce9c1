// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

// Write replaces the file at path with what fill writes, making missing folders.
// If anything fails, a file that was already there is untouched.
func Write(path string, fill func(io.Writer) error) error {
	if err := write(path, fill); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func write(path string, fill func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := pending(path, filepath.Dir(path))
	if err != nil {
		return err
	}
	defer func() { _ = f.Cleanup() }() // the error that led here says more
	w := bufio.NewWriterSize(f, 1<<20)
	if err := fill(w); err != nil {
		return err
	}
	if err := w.Flush(); err != nil {
		return err
	}
	return f.CloseAtomicallyReplace()
}

func pending(path, folder string) (*renameio.PendingFile, error) {
	return renameio.NewPendingFile(path, renameio.WithTempDir(folder), renameio.WithPermissions(0o666))
}

// Check reports why [Write] could not create path, and leaves nothing behind.
func Check(path string) error {
	if err := check(filepath.Clean(path)); err != nil {
		return fmt.Errorf("cannot create %s: %w; choose another path", path, err)
	}
	return nil
}

func check(path string) error {
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		return errors.New("it is a folder")
	case err == nil && !info.Mode().IsRegular():
		return errors.New("it is a device, pipe or socket")
	}
	folder, err := nearestFolder(path)
	if err != nil {
		return err
	}
	f, err := pending(path, folder)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("in the folder %s: %w", folder, failure.Err)
	} else if err != nil {
		return err
	}
	return f.Cleanup()
}

// nearestFolder returns the closest ancestor of path that exists.
func nearestFolder(path string) (string, error) {
	parent := filepath.Dir(path)
	_, err := os.Lstat(parent)
	if parent != path && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)) {
		return nearestFolder(parent)
	}
	info, err := os.Stat(parent)
	if err == nil && !info.IsDir() {
		err = fmt.Errorf("%s is a file, not a folder", parent)
	}
	return parent, err
}
