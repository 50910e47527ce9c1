package ranges

// Sample returns at most limit indices below n: the middles of that many equal parts. It serves code
// that cannot afford to read every shot, trace or column.
func Sample(n, limit int) (indices []int) {
	count := min(limit, n)
	for k := range count {
		indices = append(indices, (2*k+1)*n/(2*count))
	}
	return indices
}
