package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"

	"rtm.example/rtm/internal/sys/bounded"
)

// A document is the text of a run.toml. It is kept after parsing, to say on which line an error is.
type document struct{ path, text string }

// parseTOML returns the document's tables as the TOML library parses them.
func (d document) parseTOML() (map[string]any, error) {
	if excess, ok := errors.AsType[*bounded.TOMLError](bounded.CheckTOML(d.text)); ok {
		return nil, fmt.Errorf("%s:%d: %s", d.path, excess.Line, excess.Reason)
	}
	var tables map[string]any
	if _, err := toml.Decode(d.text, &tables); err != nil {
		return nil, d.syntaxError(err)
	}
	return tables, nil
}

// syntaxError rewords an error of the TOML parser, with the faulty line and a remedy.
func (d document) syntaxError(err error) error {
	e, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return fmt.Errorf("%s: %w", d.path, err)
	}
	// The parser's own line number is one too high where a line ends too soon, so count from the offset.
	offset := min(max(e.Position.Start, 0), len(d.text))
	n := 1 + strings.Count(d.text[:offset], "\n")
	line := abridge(strings.TrimSpace(d.linesFrom(n)[0]))
	return fmt.Errorf("%s:%d: cannot read `%.120s`: %s", d.path, n, line, remedyFor(line, abridge(e.Message)))
}

// withPosition puts the document's path before an error, and also the line if its key is written there.
func (d document) withPosition(err error) error {
	n := d.lineOf(keyOf(err))
	if n == 0 {
		return fmt.Errorf("%s: %w", d.path, err)
	}
	// Decimal commas in a list, as in [7,5, 7,5], are valid TOML, and show as a list that is too long.
	decimalCommas := regexp.MustCompile(`\d,\d+,\s+-?\d|\d,\s+-?\d+,\d`)
	if decimalCommas.MatchString(d.entryAt(n)) {
		return fmt.Errorf("%s:%d: %w; %s", d.path, n, err, usePoint)
	}
	return fmt.Errorf("%s:%d: %w", d.path, n, err)
}

// lineOf returns the line on which a dotted key is written, or 0 if it is not in the document.
func (d document) lineOf(key string) int {
	var value toml.Primitive
	meta, err := toml.Decode(d.text, &value)
	if err != nil {
		return 0
	}
	for name := range strings.SplitSeq(key, ".") {
		var table map[string]toml.Primitive
		if err := meta.PrimitiveDecode(value, &table); err != nil {
			return 0
		}
		entry, ok := table[name]
		if !ok {
			return 0
		}
		value = entry
	}
	e, _ := errors.AsType[toml.ParseError](meta.PrimitiveDecode(value, new(undecodable)))
	return min(e.Position.Line, 1+strings.Count(d.text, "\n"))
}

// An undecodable always fails to decode. The TOML library reveals a key's position only in an error.
type undecodable struct{}

func (*undecodable) UnmarshalTOML(any) error { return errors.ErrUnsupported }

// linesFrom returns the lines from line n on, where the first line is 1.
func (d document) linesFrom(n int) []string { return strings.Split(d.text, "\n")[n-1:] }

// entryAt returns line n without its comment. If the line opens a list, the lines up to the end of
// that list are included.
func (d document) entryAt(n int) string {
	var entry strings.Builder
	openBrackets := 0
	for _, line := range d.linesFrom(n) {
		line, _, _ = strings.Cut(line, "#")
		entry.WriteString(line + "\n")
		openBrackets += strings.Count(line, "[") - strings.Count(line, "]")
		if openBrackets <= 0 {
			break
		}
	}
	return entry.String()
}

const (
	curlyQuotes = "“”„‘’«»"
	usePoint    = "write decimals with a point, as in 7.5"
	useSlashes  = "write paths with forward slashes, not backslashes"
)

// remedyFor recognises the common mistakes in a line that does not parse, and says how to correct
// them. It returns fallback for any other line.
func remedyFor(line, fallback string) string {
	const fancyBlanksAndHyphens = "\u00a0\u202f−–"
	// These match "delay = 0,1" or "spacing = [7,5; 7,5]", and "vp = vp.sgy" or "datum = 10m".
	decimalComma := regexp.MustCompile(`=\s*-?\d+,\d+([eE][-+]?\d+)?\s*($|[,}])|\d,\d+\s*;|;\s*-?\d+,\d`)
	unquotedText := regexp.MustCompile(`^[\w.]+\s*=\s*[^\s"'\[{]*[\pL/][^\s"']*\s*$`)

	line, _, _ = strings.Cut(line, "#")
	switch {
	case strings.ContainsAny(line, curlyQuotes):
		return `use straight quotes ("), not curly ones`
	case strings.Contains(line, `\`):
		return useSlashes
	case decimalComma.MatchString(line):
		return usePoint + `, and a list in brackets with commas`
	case strings.ContainsAny(line, fancyBlanksAndHyphens):
		return "retype it with plain blanks and hyphens, in place of a word processor's"
	case unquotedText.MatchString(line):
		return fallback + `; text goes in double quotes, and numbers take no unit`
	}
	return fallback
}
