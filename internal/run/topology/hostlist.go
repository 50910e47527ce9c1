package topology

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Limits of host lists, so that a slip in a range cannot exhaust memory.
const (
	mostNames    = 1 << 20 // in one list, and in all the lists of a file together
	longestName  = 255     // bytes, as in the DNS
	mostBrackets = 8       // pairs in one name
)

var (
	listItem  = regexp.MustCompile(`([^,\[\]]|\[[^\[\]]*\])+`)
	listRange = regexp.MustCompile(`^(\d{1,9})(?:-(\d{1,9}))?$`)

	errManyNames = fmt.Errorf("there are over %d names; check the ranges", mostNames)
)

// Hostlist expands a Slurm list such as "login,rack[1-2]n[08-10,15]".
// A number keeps the width of its range's first.
func Hostlist(list string) ([]string, error) {
	if list == "" {
		return nil, nil
	}
	if strings.Count(list, ",") >= mostNames {
		return nil, errManyNames
	}
	if strings.Trim(listItem.ReplaceAllString(list, ""), ",") != "" {
		return nil, fmt.Errorf("the brackets in %.80q do not match; write ranges like n[01-04,7]", list)
	}
	var names []string
	for _, item := range listItem.FindAllString(list, -1) {
		more, err := expand(item, mostNames-len(names))
		if err != nil {
			return nil, fmt.Errorf("in %.80q, %w", item, err)
		}
		names = append(names, more...)
	}
	return names, nil
}

// expand returns the names that one item of a list stands for, if there are no more than limit.
func expand(item string, limit int) ([]string, error) {
	if strings.Count(item, "[") > mostBrackets {
		return nil, fmt.Errorf("there are over %d pairs of brackets; write ranges like n[01-04,7]", mostBrackets)
	}
	names := []string{""}
	for rest := item; rest != ""; {
		endings, after, err := leadingPart(rest, limit/len(names))
		if err != nil {
			return nil, err
		}
		if names, err = appendEach(names, endings); err != nil {
			return nil, err
		}
		rest = after
	}
	return names, nil
}

// leadingPart returns what the start of an item stands for, which is its text before any bracket or else the
// numbers in its first brackets, and the rest of the item.
func leadingPart(item string, limit int) (choices []string, rest string, err error) {
	if limit < 1 {
		return nil, "", errManyNames
	}
	if text, _, _ := strings.Cut(item, "["); text != "" {
		return []string{text}, item[len(text):], nil
	}
	ranges, rest, _ := strings.Cut(item[1:], "]")
	for r := range strings.SplitSeq(ranges, ",") {
		ends := listRange.FindStringSubmatch(r)
		if ends == nil {
			return nil, "", fmt.Errorf("%.40q is not a number or a range like 01-04", r)
		}
		first, _ := strconv.Atoi(ends[1])
		last := first
		if ends[2] != "" {
			last, _ = strconv.Atoi(ends[2])
		}
		if last < first {
			return nil, "", fmt.Errorf("the range %q runs backward; swap its ends", r)
		}
		if len(choices)+last-first >= limit {
			return nil, "", errManyNames
		}
		for i := first; i <= last; i++ {
			choices = append(choices, fmt.Sprintf("%0*d", len(ends[1]), i))
		}
	}
	return choices, rest, nil
}

// appendEach returns each name with each ending.
func appendEach(names, endings []string) ([]string, error) {
	longer := make([]string, 0, len(names)*len(endings))
	for _, name := range names {
		for _, ending := range endings {
			if len(name)+len(ending) > longestName {
				return nil, fmt.Errorf("a name is over %d bytes long; put commas between the names", longestName)
			}
			longer = append(longer, name+ending)
		}
	}
	return longer, nil
}
