package survey

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// Selects parses a value of data.shots, and returns a test of whether it names a shot's number.
func Selects(shots string) (func(number int) bool, error) {
	chosen, err := parseSelection(shots)
	if err != nil {
		return nil, err
	}
	return chosen.has, nil
}

// A selection is the parsed form of data.shots: ranges of field record numbers, sorted by their low
// ends. The ranges may overlap. A nil selection selects every record.
type selection []recordRange

// A recordRange is the field record numbers from low to high inclusive.
type recordRange struct {
	low, high int
	// highest is the greatest high of this range and of those before it in its selection.
	highest int
}

func (r recordRange) String() string {
	if r.low == r.high {
		return strconv.Itoa(r.low)
	}
	return fmt.Sprintf("%d-%d", r.low, r.high)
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
			return nil, fmt.Errorf(`data.shots is %.200q; give "all", `+
				`or field record numbers and ascending ranges such as "101-104,110"`, text)
		}
		s = append(s, recordRange{low: low, high: high})
	}
	slices.SortStableFunc(s, func(a, b recordRange) int { return cmp.Compare(a.low, b.low) })
	highest := math.MinInt
	for i := range s {
		highest = max(highest, s[i].high)
		s[i].highest = highest
	}
	return s, nil
}

// has reports whether a number is selected, by binary search.
func (s selection) has(number int) bool {
	if s == nil {
		return true
	}
	started := sort.Search(len(s), func(i int) bool { return s[i].low > number }) // ranges with low ≤ number
	return started > 0 && s[started-1].highest >= number
}

// check requires each range to hold at least one of the survey's record numbers. Those must be
// sorted and distinct, and there must be some.
func (s selection) check(numbers []int) error {
	for _, r := range s {
		i, _ := slices.BinarySearch(numbers, r.low)
		if i == len(numbers) || numbers[i] > r.high {
			return fmt.Errorf("data.shots: no live shot has the field record number %s; "+
				"choose among the %d records from %d to %d", r, len(numbers), numbers[0], numbers[len(numbers)-1])
		}
	}
	return nil
}
