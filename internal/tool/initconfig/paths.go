package initconfig

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// configPath returns the path by which a run.toml in folder names a file. It is relative if the
// file lies below the folder, and absolute otherwise.
func configPath(path, folder string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	name, err := filepath.Rel(folder, absolute)
	// The configuration's reader takes a relative path with a backslash for a Windows path.
	if err != nil || !filepath.IsLocal(name) || strings.Contains(name, `\`) {
		name = absolute
	}
	if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return "", fmt.Errorf("%q cannot be named in TOML as it is not plain UTF-8 text; "+
			"rename it, or link to it", name)
	}
	if strings.HasPrefix(name, "~") { // It must not be taken for the home folder.
		name = "./" + name
	}
	return name, nil
}

// escapeGlob returns the glob pattern that matches only the given path.
func escapeGlob(path string) string {
	return strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", `\`, `\\`).Replace(path)
}

// shotPatterns returns the value of data.files, for a run.toml in folder. That is a single pattern
// such as "shots/*.sgy" if there are at least three files, in a folder other than the run.toml's,
// and the pattern matches no other file. Otherwise it lists each file.
func shotPatterns(paths []string, folder string) (patterns []string, err error) {
	for _, path := range paths {
		name, err := configPath(path, folder)
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, escapeGlob(name))
	}
	slices.Sort(patterns)
	patterns = slices.Compact(patterns)

	first := patterns[0]
	dir, extension := filepath.Dir(first), filepath.Ext(first)
	differs := func(name string) bool { return filepath.Dir(name) != dir || filepath.Ext(name) != extension }
	if len(patterns) < 3 || dir == "." || slices.ContainsFunc(patterns, differs) {
		return patterns, nil
	}
	matches, _ := filepath.Glob(filepath.Join(escapeGlob(filepath.Dir(paths[0])), "*"+extension))
	if len(matches) != len(patterns) {
		return patterns, nil
	}
	return []string{strings.TrimSuffix(first, filepath.Base(first)) + "*" + extension}, nil
}

// unusedStem returns a name for the outputs, such as "image" or "image-2", that no file in folder
// has. The first migration then replaces nothing.
func unusedStem(folder string) string {
	entries, _ := os.ReadDir(folder) // The folder need not exist yet.
	used := func(stem string) bool {
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), stem+".") })
	}
	stem := "image"
	for n := 2; used(stem); n++ {
		stem = fmt.Sprint("image-", n)
	}
	return stem
}
