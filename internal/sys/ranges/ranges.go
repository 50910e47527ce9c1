// Package ranges writes lists of whole numbers, such as ranks or field records, in short form, and
// takes samples of them.
package ranges

import "strconv"

// Format returns each run of consecutive numbers in an ascending list, with a dash between its ends.
// For 0, 1, 2, 3 and 8 it returns "0-3" and "8".
func Format(numbers []int, dash string) []string {
	var runs []string
	first := 0
	for last, n := range numbers {
		if last+1 < len(numbers) && numbers[last+1] == n+1 {
			continue
		}
		run := strconv.Itoa(numbers[first])
		if last > first {
			run += dash + strconv.Itoa(n)
		}
		runs = append(runs, run)
		first = last + 1
	}
	return runs
}
