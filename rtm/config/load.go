package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"rtm.example/rtm/internal/sys/bounded"
)

// Load reads the file at path over the defaults, applies each override of sets in turn, and checks
// the result. An override is "table.key=value", as the -set flag takes it. Its value is TOML, or a
// word or path without quotes.
//
// The paths in the result are absolute. Those in the file start at its folder, those in sets at the
// current folder, and "~/" at the home folder. Load opens none of the files that they name.
func Load(path string, sets []string) (Config, error) {
	text, err := readText(path)
	if err != nil {
		return Config{}, err
	}
	return Parse(path, text, sets)
}

// Parse is [Load] for a text that is already in memory. The file at path need not exist; it only
// places relative paths, and is named in errors.
func Parse(path, text string, sets []string) (Config, error) {
	return parse(document{path, text}, sets, Config.Check)
}

// ForStack returns the defaults with the overrides of sets applied, for summing stacks when there is
// no run.toml. It checks them with [Config.CheckForStack].
func ForStack(sets []string) (Config, error) {
	c, err := parse(document{path: "run.toml"}, sets, Config.CheckForStack)
	c.File = ""
	return c, err
}

func readText(path string) (string, error) {
	text, err := bounded.ReadText(path, maxFileSize)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return "", fmt.Errorf("cannot read the configuration: %w", err)
	}
	if err != nil {
		return "", fmt.Errorf("%w; name a configuration such as run.toml, saved as UTF-8", err)
	}
	return text, nil
}

// parse applies a document and then the overrides to the defaults, and checks the result. An error
// starts with the line or the override that caused it.
func parse(doc document, sets []string, check func(Config) error) (Config, error) {
	tables, err := doc.parseTOML()
	if err != nil {
		return Config{}, err
	}
	c := Default()
	c.File, err = filepath.Abs(doc.path)
	if err != nil {
		return Config{}, err
	}
	if err := c.apply(tables, filepath.Dir(c.File)); err != nil {
		return Config{}, doc.withPosition(err)
	}

	overridden := make([]string, len(sets))
	for i, set := range sets {
		overridden[i], err = c.override(set)
		if err != nil {
			return Config{}, overrideError(set, err)
		}
	}

	if err := check(c); err != nil {
		// Blame the last override of the faulty key or of a table around it, and otherwise the file.
		for i, key := range slices.Backward(overridden) {
			if strings.HasPrefix(keyOf(err)+".", key+".") {
				return Config{}, overrideError(sets[i], err)
			}
		}
		return Config{}, doc.withPosition(err)
	}
	// A file is read only once in any case, but a repeated pattern would be expanded again.
	c.Data.Files = withoutRepeats(c.Data.Files)
	return c, nil
}

// withoutRepeats keeps the first of each name, in order.
func withoutRepeats(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}
