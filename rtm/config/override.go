package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"rtm.example/rtm/internal/sys/bounded"
)

// override applies one "table.key=value" from the -set flag, and returns its key.
func (c *Config) override(assignment string) (key string, err error) {
	key, text, ok := strings.Cut(assignment, "=")
	key = strings.TrimSpace(key)
	if !ok || key == "" {
		return "", errors.New("write table.key=value, such as imaging.laplacian=false")
	}
	for _, line := range []string{key, "value = " + text} {
		if excess, ok := errors.AsType[*bounded.TOMLError](bounded.CheckTOML(line)); ok {
			return "", errors.New(excess.Reason)
		}
	}
	value, err := parseOverrideValue(strings.TrimSpace(text))
	if err != nil {
		return "", err
	}
	// Wrap the value in its tables, as if a file had given it.
	for _, name := range slices.Backward(strings.Split(key, ".")) {
		value = map[string]any{name: value}
	}
	folder, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return key, c.apply(value, folder)
}

func overrideError(assignment string, err error) error {
	return fmt.Errorf("-set %s: %w", abridge(assignment), err)
}

// parseOverrideValue parses a value that starts with a quote or a bracket as TOML. It returns any
// other as an [unquoted].
func parseOverrideValue(text string) (any, error) {
	var line map[string]any
	_, err := toml.Decode("value = "+text, &line)
	mustBeTOML := strings.IndexAny(text, `"'[{`+curlyQuotes) == 0
	if !mustBeTOML {
		return unquoted{text: text, value: cmp.Or(line["value"], any(text))}, nil
	}
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		const quoteIt = `quote it for the shell too, as in -set 'data.files=["a.sgy", "b.sgy"]'`
		return nil, fmt.Errorf("%s; %s", syntax.Message, remedyFor(text, quoteIt))
	}
	return line["value"], err
}

// An unquoted is the value of an override that has no quotes. Its type depends on its key: 2024 is a
// number in data.datum=2024, but the name of a folder in output.work=2024.
type unquoted struct {
	text string
	// value is the text parsed as TOML, or the text itself if it does not parse.
	value any
}

// valueFor returns the reading of u that suits a pointer to a field.
func (u unquoted) valueFor(field any) any {
	switch field.(type) {
	case *string, *[]string:
		return u.text
	}
	return u.value
}
