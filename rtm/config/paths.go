package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

// A pathKey is a key whose value is a path. The pointer may be nil, and the path empty.
type pathKey struct {
	key  string
	path *string
}

// pathKeys lists every path in the configuration.
func (c *Config) pathKeys() []pathKey {
	var keys []pathKey
	add := func(key string, path *string) { keys = append(keys, pathKey{key, path}) }
	for _, p := range c.Model.properties() {
		if p.isFile() {
			add(p.key, &p.Path)
		}
	}
	if c.Model.Surface != Stations {
		add("model.surface", &c.Model.Surface)
	}
	for i := range c.Data.Files {
		add("data.files", &c.Data.Files[i])
	}
	if c.Source.File() != "" {
		add("source.wavelet", &c.Source.Wavelet)
	}
	add("compute.scratch", &c.Compute.Scratch)
	add("compute.topology", &c.Compute.Topology)
	add("output.image", &c.Output.Image)
	add("output.report", &c.Output.Report)
	add("output.work", &c.Output.Work)
	add("output.stack", c.Output.Stack)
	add("output.trace", &c.Output.Trace)
	add("output.shot_images", &c.Output.ShotImages)
	add("output.shots", &c.Output.Shots)
	if c.Gathers != nil {
		add("gathers.file", &c.Gathers.File)
	}
	return keys
}

// resolvePaths makes every path absolute, taking relative ones to start at folder.
func (c *Config) resolvePaths(folder string) error {
	// The words that may stand in place of a path are recognised in any case.
	if strings.EqualFold(c.Model.Surface, Stations) {
		c.Model.Surface = Stations
	}
	if name := strings.ToLower(c.Source.Wavelet); name == Ricker || name == Ormsby {
		c.Source.Wavelet = name
	}
	for _, k := range c.pathKeys() {
		if valueOrZero(k.path) == "" {
			continue
		}
		if err := checkPath(k.key, *k.path); err != nil {
			return err
		}
		path, err := absolutePath(k.key, *k.path, folder)
		if err != nil {
			return err
		}
		*k.path = path
	}
	return nil
}

func checkPath(key, path string) error {
	// An absolute path is not from Windows, and may hold whatever the name of the job's folder does.
	relative := !filepath.IsAbs(path)
	isForbidden := func(r rune) bool { return r == 0 || relative && unicode.IsControl(r) }
	switch {
	case len(path) > maxPathLength:
		return badValue(key, path, fmt.Sprintf("a path of at most %d bytes", maxPathLength))
	case relative && strings.Contains(path, `\`):
		return keyErrorf(key, "%s is %q; %s", key, path, useSlashes)
	case strings.ContainsFunc(path, isForbidden):
		return controlCharacterError(key, path, []rune(path[strings.IndexFunc(path, isForbidden):])[0])
	case key == "output.image" && strings.HasSuffix(path, "/"):
		return badValue(key, path, allowedImage)
	}
	return nil
}

func controlCharacterError(key, path string, r rune) error {
	remedy := "remove it"
	// These are what TOML makes of a Windows path in double quotes, such as "shots\new.sgy".
	if strings.ContainsRune("\b\t\n\f\r\x1b", r) {
		remedy += ", or if it was typed as a backslash and a letter, " + useSlashes
	}
	return keyErrorf(key, "%s is %q, which holds the control character %q; %s", key, path, string(r), remedy)
}

// absolutePath joins a relative path to folder or, if it starts with "~/", to the home folder.
func absolutePath(key, path, folder string) (string, error) {
	switch {
	case filepath.IsAbs(path):
		return path, nil
	case path == "~" || strings.HasPrefix(path, "~/"):
		home, err := os.UserHomeDir()
		if err != nil {
			return "", keyErrorf(key, "%s is %q, but %v; write the path in full", key, path, err)
		}
		folder = home
		path = path[1:]
	case strings.HasPrefix(filepath.Clean(path)+"/", "../"):
		// The parent of a link to a folder is the parent of its target, which Join does not know.
		if target, err := filepath.EvalSymlinks(folder); err == nil {
			folder = target
		}
	}
	if key == "data.files" { // These are patterns, in which the folder's name must match only itself.
		folder = escapeGlob(folder)
	}
	return filepath.Join(folder, path), nil
}

func escapeGlob(name string) string {
	if !strings.ContainsAny(name, `*?[\`) {
		return name // Building a Replacer for each of a million files would be slow.
	}
	return strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", `\`, `\\`).Replace(name)
}
