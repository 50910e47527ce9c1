package survey

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// A selection is ranges of field record numbers, in order of their first. Nil selects every record.
type selection []recordRange

// A recordRange is the field record numbers from low to high, inclusive.
type recordRange struct {
	low, high int
	reach     int // the highest number in this range and those before it
}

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
			return nil, fmt.Errorf(`data.shots is %.200q; give "all", or field record numbers and ascending ranges such as "101-104,110"`, text)
		}
		s = append(s, recordRange{low: low, high: high})
	}
	slices.SortStableFunc(s, func(a, b recordRange) int { return cmp.Compare(a.low, b.low) })
	reach := math.MinInt
	for i := range s {
		reach = max(reach, s[i].high)
		s[i].reach = reach
	}
	return s, nil
}

func (s selection) has(number int) bool {
	begun := sort.Search(len(s), func(i int) bool { return s[i].low > number })
	return s == nil || begun > 0 && s[begun-1].reach >= number
}

// check requires each number or range to match one of the records, of which there are some.
func (s selection) check(records map[int]bool) error {
	numbers := slices.Sorted(maps.Keys(records))
	for _, r := range s {
		if i, _ := slices.BinarySearch(numbers, r.low); i < len(numbers) && numbers[i] <= r.high {
			continue
		}
		item := strconv.Itoa(r.low)
		if r.high != r.low {
			item += "-" + strconv.Itoa(r.high)
		}
		return fmt.Errorf("data.shots: no live shot has the field record number %s; choose among the %d records from %d to %d",
			item, len(numbers), numbers[0], numbers[len(numbers)-1])
	}
	return nil
}

// Selects returns a test of whether data.shots names a number.
func Selects(shots string) (func(number int) bool, error) {
	chosen, err := parseSelection(shots)
	return chosen.has, err
}
