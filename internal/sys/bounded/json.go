package bounded

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// Limits of a JSON text. An entry of three bytes can decode to a structure of hundreds, so size alone bounds too little.
const (
	deepestJSON     = 32
	longestJSONList = 1 << 20    // the most ranks in a job, and more than its shots
	mostJSONLists   = 20_000_000 // lists and objects in all; a report has about 10 for each rank and 6 for each shot
)

// CheckJSON refuses a text that is too deep, or whose lists and objects are too long or too many, to be decoded safely.
// It takes one pass, and leaves faults of syntax to the decoder.
func CheckJSON(text []byte) error {
	var commas [deepestJSON + 1]int // so far in each open list or object
	depth, lists, inString := 0, 0, false
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == '"':
			inString = !inString
		case inString:
			if c == '\\' {
				at++
			}
		case c == '[' || c == '{':
			if depth == deepestJSON {
				return fmt.Errorf("its lists and objects are nested over %d deep", deepestJSON)
			}
			if lists == mostJSONLists {
				return fmt.Errorf("it has over %s lists and objects", humanize.Comma(mostJSONLists))
			}
			depth++
			lists++
			commas[depth] = 0
		case c == ']' || c == '}':
			depth = max(depth-1, 0)
		case c == ',':
			commas[depth]++
			if commas[depth] == longestJSONList {
				return fmt.Errorf("one of its lists has over %s entries", humanize.Comma(longestJSONList))
			}
		case c == 0:
			return fmt.Errorf("it is not text: byte %d is zero", at+1)
		}
	}
	return nil
}
