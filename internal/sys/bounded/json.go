package bounded

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// These are the limits of a JSON text. Its size alone is not enough, because an entry of three
// bytes can decode to a structure of hundreds.
const (
	maxJSONDepth = 32
	// maxJSONListLength is the most ranks that a job may have, and is more than it has shots.
	maxJSONListLength = 1 << 20
	// maxJSONLists counts all lists and objects. A report has about 10 for each rank, and 6 for
	// each shot.
	maxJSONLists = 20_000_000
)

// CheckJSON refuses a text that cannot be decoded safely, because it is nested too deeply, or
// because its lists and objects are too long or too many. It takes one pass, and leaves errors of
// syntax to the decoder.
func CheckJSON(text []byte) error {
	var (
		commas   [maxJSONDepth + 1]int // This counts the commas in each open list or object.
		depth    int
		lists    int
		inString bool
	)
	for at := 0; at < len(text); at++ {
		c := text[at]
		switch {
		case c == '"':
			inString = !inString
		case inString:
			if c == '\\' {
				at++ // The escaped byte may be a quote.
			}
		case c == '[' || c == '{':
			if depth == maxJSONDepth {
				return fmt.Errorf("its lists and objects are nested over %d deep", maxJSONDepth)
			}
			if lists == maxJSONLists {
				return fmt.Errorf("it has over %s lists and objects", humanize.Comma(maxJSONLists))
			}
			depth++
			lists++
			commas[depth] = 0
		case c == ']' || c == '}':
			depth = max(depth-1, 0)
		case c == ',':
			commas[depth]++
			if commas[depth] == maxJSONListLength {
				return fmt.Errorf("one of its lists has over %s entries", humanize.Comma(maxJSONListLength))
			}
		case c == 0:
			return fmt.Errorf("it is not text: byte %d is zero", at+1)
		}
	}
	return nil
}
