// Package host says what this process may use on its Linux machine: memory, cores and disk.
//
// Where the system does not tell, the answers are defaults rather than errors.
package host

import (
	"io/fs"
	"os"
	"strconv"
	"strings"
)

// A system is a file tree that holds proc and sys.
type system struct{ fs.FS }

func live() system { return system{os.DirFS("/")} }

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

// count parses a positive integer. Anything else, such as a limit of "max" or -1, is 0.
func count(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0
	}
	return max(n, 0)
}

// kibibytes parses "512 kB" or "512K", as the kernel writes them, into bytes.
func kibibytes(text string) int { return count(strings.TrimRight(text, " kKB")) << 10 }
