package topology

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const mostNames = 1 << 20 // in one list, so that a slip of the pen cannot exhaust memory

var (
	listItem  = regexp.MustCompile(`([^,\[\]]|\[[^\[\]]*\])+`)
	listRange = regexp.MustCompile(`^(\d{1,9})(?:-(\d{1,9}))?$`)
)

// Hostlist expands a Slurm list such as "login,rack[1-2]n[08-10,15]".
// A number keeps the width of its range's first.
func Hostlist(list string) (names []string, err error) {
	if strings.Trim(listItem.ReplaceAllString(list, ""), ",") != "" {
		return nil, fmt.Errorf("the brackets in %q do not match; write ranges like n[01-04,7]", list)
	}
	for _, item := range listItem.FindAllString(list, -1) {
		if names, err = expand(names, "", item); err != nil {
			return nil, fmt.Errorf("in %q, %w", item, err)
		}
	}
	return names, nil
}

// expand appends the prefix followed by each name that rest stands for.
func expand(names []string, prefix, rest string) (_ []string, err error) {
	stem, rest, bracket := strings.Cut(rest, "[")
	if !bracket {
		if len(names) == mostNames {
			return nil, fmt.Errorf("there are over %d names; check the ranges", mostNames)
		}
		return append(names, prefix+stem), nil
	}
	ranges, rest, _ := strings.Cut(rest, "]")
	for r := range strings.SplitSeq(ranges, ",") {
		ends := listRange.FindStringSubmatch(r)
		if ends == nil {
			return nil, fmt.Errorf("%q is not a number or a range like 01-04", r)
		}
		first, _ := strconv.Atoi(ends[1])
		last := first
		if ends[2] != "" {
			last, _ = strconv.Atoi(ends[2])
		}
		if last < first {
			return nil, fmt.Errorf("the range %q runs backward; swap its ends", r)
		}
		for i := first; i <= last; i++ {
			if names, err = expand(names, fmt.Sprintf("%s%s%0*d", prefix, stem, len(ends[1]), i), rest); err != nil {
				return nil, err
			}
		}
	}
	return names, nil
}
