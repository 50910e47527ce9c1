package survey

import (
	"slices"
	"testing"
)

func TestRangesMayOverlapAndComeInAnyOrder(t *testing.T) {
	chosen, err := parseSelection("12,3-4,2-7,5,9-10")
	if err != nil {
		t.Fatal(err)
	}
	want := []int{2, 3, 4, 5, 6, 7, 9, 10, 12}
	for number := range 15 {
		if chosen.has(number) != slices.Contains(want, number) {
			t.Errorf("shot %d is chosen: %t", number, chosen.has(number))
		}
	}
}
