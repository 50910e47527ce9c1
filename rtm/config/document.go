package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"

	"rtm.example/rtm/internal/sys/bounded"
)

// A keyError is a fault in one key. Its text names the key.
type keyError struct{ key, text string }

func (e keyError) Error() string { return e.text }

// refuse returns the error for a value that is not what key allows.
func refuse(key string, value any, allowed string) error {
	return keyError{key, fmt.Sprintf("%s is %s, but must be %s", key, show(value), allowed)}
}

func keyOf(err error) string {
	e, _ := errors.AsType[keyError](err)
	return e.key
}

// A file is a configuration's text, kept to tell where an error is.
type file struct{ path, text string }

// locate puts the file before err, and the line if the key is written there.
func (f file) locate(err error) error {
	n := f.lineOf(keyOf(err))
	if n == 0 {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	// Decimal commas in a list are valid TOML, and show as a list that is too long: [7,5, 7,5].
	if regexp.MustCompile(`\d,\d+,\s+-?\d|\d,\s+-?\d+,\d`).MatchString(f.entry(n)) {
		return fmt.Errorf("%s:%d: %w; %s", f.path, n, err, usePoint)
	}
	return fmt.Errorf("%s:%d: %w", f.path, n, err)
}

// A probe fails to decode, since the TOML library tells a key's position only in an error.
type probe struct{}

func (*probe) UnmarshalTOML(any) error { return errors.ErrUnsupported }

// lineOf returns the line on which a dotted key is written, or 0.
func (f file) lineOf(key string) int {
	var value toml.Primitive
	meta, err := toml.Decode(f.text, &value)
	for name := range strings.SplitSeq(key, ".") {
		var table map[string]toml.Primitive
		if err != nil || meta.PrimitiveDecode(value, &table) != nil {
			return 0
		}
		var ok bool
		if value, ok = table[name]; !ok {
			return 0
		}
	}
	e, _ := errors.AsType[toml.ParseError](meta.PrimitiveDecode(value, new(probe)))
	return min(e.Position.Line, 1+strings.Count(f.text, "\n"))
}

func (f file) line(n int) string {
	lines := strings.Split(f.text, "\n")
	return strings.TrimSpace(lines[min(n, len(lines))-1])
}

// entry returns line n and, where a list goes on, the lines up to the one that closes it. Comments are left out.
func (f file) entry(n int) string {
	var all strings.Builder
	open := 0
	for _, line := range strings.Split(f.text, "\n")[n-1:] {
		line, _, _ = strings.Cut(line, "#")
		all.WriteString(line + "\n")
		if open += strings.Count(line, "[") - strings.Count(line, "]"); open <= 0 {
			break
		}
	}
	return all.String()
}

// syntax explains an error from the TOML parser.
func (f file) syntax(err error) error {
	e, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	// The parser's own line number is one too high where a line ends too soon.
	n := 1 + strings.Count(f.text[:min(max(e.Position.Start, 0), len(f.text))], "\n")
	line, message := bounded.Abridge(f.line(n), longestShown), bounded.Abridge(e.Message, longestShown)
	return fmt.Errorf("%s:%d: cannot read `%.120s`: %s", f.path, n, line, cure(line, message))
}

const (
	curlyQuotes = "“”„‘’«»"
	usePoint    = "write decimals with a point, as in 7.5"
	useSlashes  = "write paths with forward slashes, not backslashes"
)

// cure returns the remedy for a common slip in a line that does not parse, or else the fallback.
func cure(line, fallback string) string {
	line, _, _ = strings.Cut(line, "#")
	switch {
	case strings.ContainsAny(line, curlyQuotes):
		return `use straight quotes ("), not curly ones`
	case strings.Contains(line, `\`):
		return useSlashes
	case regexp.MustCompile(`=\s*-?\d+,\d+([eE][-+]?\d+)?\s*($|[,}])|\d,\d+\s*;|;\s*-?\d+,\d`).MatchString(line):
		return usePoint + `, and a list in brackets with commas`
	case strings.ContainsAny(line, "\u00a0\u202f−–"):
		return "retype it with plain blanks and hyphens, in place of a word processor's"
	case regexp.MustCompile(`^[\w.]+\s*=\s*[^\s"'\[{]*[\pL/][^\s"']*\s*$`).MatchString(line):
		return fallback + `; text goes in double quotes, and numbers take no unit`
	}
	return fallback
}
