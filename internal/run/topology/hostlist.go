package topology

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// These limit host lists, so that a typing error in a range cannot exhaust memory.
const (
	// maxNames limits the names in one list, and in all the lists of a file together.
	maxNames = 1 << 20
	// maxNameBytes limits the bytes in a name, as the DNS does.
	maxNameBytes = 255
	// maxBrackets limits the pairs of brackets in one name.
	maxBrackets = 8
)

var (
	// listItem matches one item of a list: the text up to a comma that is outside brackets.
	listItem = regexp.MustCompile(`([^,\[\]]|\[[^\[\]]*\])+`)
	// listRange matches a number, or a range such as 01-04, inside brackets.
	listRange = regexp.MustCompile(`^(\d{1,9})(?:-(\d{1,9}))?$`)

	errManyNames = fmt.Errorf("there are over %d names; check the ranges", maxNames)
)

// Hostlist expands a Slurm list such as "login,rack[1-2]n[08-10,15]".
// Each number is padded with zeros to the width of the first in its range.
func Hostlist(list string) ([]string, error) {
	if list == "" {
		return nil, nil
	}
	if strings.Count(list, ",") >= maxNames {
		return nil, errManyNames
	}
	if strings.Trim(listItem.ReplaceAllString(list, ""), ",") != "" {
		return nil, fmt.Errorf("the brackets in %.80q do not match; write ranges like n[01-04,7]", list)
	}
	var names []string
	for _, item := range listItem.FindAllString(list, -1) {
		more, err := expand(item, maxNames-len(names))
		if err != nil {
			return nil, fmt.Errorf("in %.80q, %w", item, err)
		}
		names = append(names, more...)
	}
	return names, nil
}

// expand returns the names that one item of a list stands for, if there are no more than limit.
func expand(item string, limit int) ([]string, error) {
	if strings.Count(item, "[") > maxBrackets {
		return nil, fmt.Errorf("there are over %d pairs of brackets; "+
			"write ranges like n[01-04,7]", maxBrackets)
	}
	names := []string{""}
	for rest := item; rest != ""; {
		endings, after, err := leadingPart(rest, limit/len(names))
		if err != nil {
			return nil, err
		}
		names, err = appendEach(names, endings)
		if err != nil {
			return nil, err
		}
		rest = after
	}
	return names, nil
}

// leadingPart splits an item into its start and the rest. The start is the text before any bracket,
// which gives one choice, or else the first pair of brackets, which gives a choice for each number.
func leadingPart(item string, limit int) (choices []string, rest string, err error) {
	if limit < 1 {
		return nil, "", errManyNames
	}
	if text, _, _ := strings.Cut(item, "["); text != "" {
		return []string{text}, item[len(text):], nil
	}
	ranges, rest, _ := strings.Cut(item[1:], "]")
	for r := range strings.SplitSeq(ranges, ",") {
		first, last, width, err := parseRange(r)
		if err != nil {
			return nil, "", err
		}
		if len(choices)+last-first >= limit {
			return nil, "", errManyNames
		}
		for i := first; i <= last; i++ {
			choices = append(choices, fmt.Sprintf("%0*d", width, i))
		}
	}
	return choices, rest, nil
}

// parseRange parses a number or a range. The width is the number of digits in its first number.
func parseRange(text string) (first, last, width int, err error) {
	ends := listRange.FindStringSubmatch(text)
	if ends == nil {
		return 0, 0, 0, fmt.Errorf("%.40q is not a number or a range like 01-04", text)
	}
	first, _ = strconv.Atoi(ends[1]) // listRange admits only numbers that fit
	last, _ = strconv.Atoi(cmp.Or(ends[2], ends[1]))
	if last < first {
		return 0, 0, 0, fmt.Errorf("the range %q runs backward; swap its ends", text)
	}
	return first, last, len(ends[1]), nil
}

// appendEach returns every combination of a name with an ending.
func appendEach(names, endings []string) ([]string, error) {
	longer := make([]string, 0, len(names)*len(endings))
	for _, name := range names {
		for _, ending := range endings {
			if len(name)+len(ending) > maxNameBytes {
				return nil, fmt.Errorf("a name is over %d bytes long; "+
					"put commas between the names", maxNameBytes)
			}
			longer = append(longer, name+ending)
		}
	}
	return longer, nil
}
