package survey

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A selection is inclusive ranges of field record numbers. Nil selects every record.
type selection [][2]int

func parseSelection(text string) (selection, error) {
	if word := strings.TrimSpace(text); word == "" || strings.EqualFold(word, "all") {
		return nil, nil
	}
	var s selection
	for item := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		low, errLow := strconv.Atoi(strings.TrimSpace(from))
		high, errHigh := strconv.Atoi(strings.TrimSpace(to))
		if errLow != nil || errHigh != nil || high < low {
			return nil, fmt.Errorf(`data.shots is %q; give "all", or field record numbers and ascending ranges such as "101-104,110"`, text)
		}
		s = append(s, [2]int{low, high})
	}
	return s, nil
}

func (s selection) has(number int) bool {
	return s == nil || slices.ContainsFunc(s, func(r [2]int) bool { return r[0] <= number && number <= r[1] })
}

// check requires each number or range to match one of the records, of which there are some.
func (s selection) check(records map[int]bool) error {
	numbers := slices.Sorted(maps.Keys(records))
	for _, r := range s {
		if i, _ := slices.BinarySearch(numbers, r[0]); i < len(numbers) && numbers[i] <= r[1] {
			continue
		}
		item := strconv.Itoa(r[0])
		if r[1] != r[0] {
			item += "-" + strconv.Itoa(r[1])
		}
		return fmt.Errorf("data.shots: no live shot has the field record number %s; choose among the %d records from %d to %d",
			item, len(numbers), numbers[0], numbers[len(numbers)-1])
	}
	return nil
}
