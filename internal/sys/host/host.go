// Package host reports what this process may use on its Linux machine: memory, cores, threads and
// disk space. It takes account of cgroups, of ulimit and of a Slurm allocation.
//
// Where the system does not report a value, the package returns a default rather than an error.
package host

import (
	"io/fs"
	"os"
	"strconv"
	"strings"
)

// A system is a file tree that holds the folders proc and sys. Tests use one of their own.
type system struct{ fs.FS }

func thisSystem() system { return system{os.DirFS("/")} }

// text returns a file's contents without surrounding space, or "" if it cannot be read.
func (s system) text(path string) string {
	data, _ := fs.ReadFile(s, path)
	return strings.TrimSpace(string(data))
}

// field returns the value on a file's first line of the form "key: value", or "".
func (s system) field(path, key string) string {
	for line := range strings.Lines(s.text(path)) {
		if k, value, _ := strings.Cut(line, ":"); strings.TrimSpace(k) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// parseCount parses a positive integer. Anything else, such as a limit of "max" or -1, gives 0.
func parseCount(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0
	}
	return max(n, 0)
}

// parseKiB parses "512 kB" or "512K", as the kernel writes them, into bytes.
func parseKiB(text string) int { return parseCount(strings.TrimRight(text, " kKB")) << 10 }
