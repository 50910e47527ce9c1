package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"rtm.example/rtm/internal/sys/bounded"
)

// Load reads the file at path over the defaults, applies each "table.key=value" of sets in turn, and checks the result.
// A value in sets is TOML, or a bare word or path.
//
// Paths come out absolute: those in the file start at its folder, those in sets at the current folder,
// and "~/" at the home folder. No file that they name is opened.
func Load(path string, sets []string) (Config, error) {
	text, err := read(path)
	if err != nil {
		return Config{}, err
	}
	return Parse(path, text, sets)
}

// Parse is [Load] for the text of a file that need not exist.
func Parse(path, text string, sets []string) (Config, error) {
	return parse(file{path, text}, sets, Config.Check)
}

// ForStack returns the defaults with sets applied, for a run of `rtm stack` that has no file. See [Config.CheckForStack].
func ForStack(sets []string) (Config, error) {
	c, err := parse(file{path: "run.toml"}, sets, Config.CheckForStack)
	c.File = ""
	return c, err
}

func parse(f file, sets []string, check func(Config) error) (Config, error) {
	tables, err := f.tables()
	if err != nil {
		return Config{}, err
	}
	c := Default()
	if c.File, err = filepath.Abs(f.path); err != nil {
		return Config{}, err
	}
	if err := c.apply(tables, filepath.Dir(c.File)); err != nil {
		return Config{}, f.locate(err)
	}
	var overridden []string
	for _, set := range sets {
		key, err := c.set(set)
		if err != nil {
			return Config{}, fmt.Errorf("-set %s: %w", bounded.Abridge(set, longestShown), err)
		}
		overridden = append(overridden, key)
	}
	if err := check(c); err != nil {
		for i, key := range slices.Backward(overridden) {
			if strings.HasPrefix(keyOf(err)+".", key+".") {
				return Config{}, fmt.Errorf("-set %s: %w", bounded.Abridge(sets[i], longestShown), err)
			}
		}
		return Config{}, f.locate(err)
	}
	c.Data.Files = withoutRepeats(c.Data.Files) // each would be looked up again, and a file is read only once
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

func read(path string) (string, error) {
	text, err := bounded.ReadText(path, largestFile)
	if _, failed := errors.AsType[*fs.PathError](err); failed {
		return "", fmt.Errorf("cannot read the configuration: %w", err)
	}
	if err != nil {
		return "", fmt.Errorf("%w; name a configuration such as run.toml, saved as UTF-8", err)
	}
	return text, nil
}

func (f file) tables() (map[string]any, error) {
	if excess, ok := errors.AsType[*bounded.TOMLError](bounded.CheckTOML(f.text)); ok {
		return nil, fmt.Errorf("%s:%d: %s", f.path, excess.Line, excess.Reason)
	}
	var tables map[string]any
	if _, err := toml.Decode(f.text, &tables); err != nil {
		return nil, f.syntax(err)
	}
	return tables, nil
}

// A bare value came unquoted from the command line. It is its text where a string is wanted, as in output.work=2024.
type bare struct {
	text  string
	value any
}

// set applies one "table.key=value", and returns its key.
func (c *Config) set(assignment string) (key string, err error) {
	key, text, ok := strings.Cut(assignment, "=")
	if key = strings.TrimSpace(key); !ok || key == "" {
		return "", errors.New("write table.key=value, such as imaging.laplacian=false")
	}
	for _, line := range []string{key, "value = " + text} {
		if excess, ok := errors.AsType[*bounded.TOMLError](bounded.CheckTOML(line)); ok {
			return "", errors.New(excess.Reason)
		}
	}
	value, err := parseValue(strings.TrimSpace(text))
	if err != nil {
		return "", err
	}
	for _, name := range slices.Backward(strings.Split(key, ".")) {
		value = map[string]any{name: value}
	}
	folder, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return key, c.apply(value, folder)
}

func parseValue(text string) (any, error) {
	var line map[string]any
	_, err := toml.Decode("value = "+text, &line)
	if strings.IndexAny(text, `"'[{`+curlyQuotes) != 0 {
		return bare{text, cmp.Or(line["value"], any(text))}, nil
	}
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, fmt.Errorf("%s; %s", syntax.Message, cure(text, `quote it for the shell too, as in -set 'data.files=["a.sgy", "b.sgy"]'`))
	}
	return line["value"], err
}
