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

// named returns how a run.toml in folder names a file: from there if the file is below it, and else in full.
func named(path, folder string) (string, error) {
	full, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	name, err := filepath.Rel(folder, full)
	if err != nil || !filepath.IsLocal(name) || strings.Contains(name, `\`) { // a relative path with one is taken for Windows's
		name = full
	}
	if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return "", fmt.Errorf("%q cannot be named in TOML as it is not plain UTF-8 text; rename it, or link to it", name)
	}
	if strings.HasPrefix(name, "~") {
		name = "./" + name
	}
	return name, nil
}

// literal returns the glob that matches only a path.
func literal(path string) string {
	return strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", `\`, `\\`).Replace(path)
}

// patterns returns data.files: one glob if the files are all of their kind in a folder of their own, and else each one.
func patterns(paths []string, folder string) (list []string, err error) {
	for _, path := range paths {
		name, err := named(path, folder)
		if err != nil {
			return nil, err
		}
		list = append(list, literal(name))
	}
	slices.Sort(list)
	list = slices.Compact(list)
	within, extension := filepath.Dir(list[0]), filepath.Ext(list[0])
	matches, _ := filepath.Glob(filepath.Join(literal(filepath.Dir(paths[0])), "*"+extension))
	stray := func(name string) bool { return filepath.Dir(name) != within || filepath.Ext(name) != extension }
	if len(list) > 2 && len(matches) == len(list) && within != "." && !slices.ContainsFunc(list, stray) {
		return []string{strings.TrimSuffix(list[0], filepath.Base(list[0])) + "*" + extension}, nil
	}
	return list, nil
}

// freeStem returns a stem for the outputs that no file in folder has, so that the first migration moves nothing to a backup.
func freeStem(folder string) string {
	entries, _ := os.ReadDir(folder) // it may be yet to make
	stem := "image"
	for n := 2; slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), stem+".") }); n++ {
		stem = fmt.Sprint("image-", n)
	}
	return stem
}
