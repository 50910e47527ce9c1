package findings

import "slices"

// each returns f of each item.
func each[T any](items []T, f func(T) float64) []float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = f(item)
	}
	return values
}

// filter returns the items for which keep is true, in a new slice.
func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func mean(values []float64) (m float64) {
	for _, v := range values {
		m += v / float64(len(values))
	}
	return m
}

// upperMedian returns the middle value, or the larger of the two middle ones, or 0 if there are
// none. The usual speed of two ranks is therefore that of the faster, and the slower stands out.
func upperMedian(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
