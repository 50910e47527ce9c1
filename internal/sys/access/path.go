package access

import (
	"path/filepath"
	"strings"
)

// Resolve returns the absolute form of a path, without symbolic links. The path need not exist:
// links are followed in as much of it as does.
func Resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(Resolve(filepath.Dir(path)), filepath.Base(path))
}

// Within reports whether path is the folder dir, or lies below it. Both must come from [Resolve].
func Within(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}
