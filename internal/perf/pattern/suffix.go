package pattern

import "slices"

// suffixArray returns the starts of the suffixes of s in order, for letters from 0 to k − 1.
// It takes linear time, by induced sorting (SA-IS; Nong, Zhang and Chan 2009). A suffix is
// small if it sorts before the next one, and a valley if it is small and the one before is not.
func suffixArray(s []int32, k int) []int32 {
	n := len(s)
	if n == 0 {
		return nil
	}
	small := make([]bool, n)
	for i := n - 2; i >= 0; i-- {
		small[i] = s[i] < s[i+1] || s[i] == s[i+1] && small[i+1]
	}
	valley := func(i int32) bool { return i > 0 && small[i] && !small[i-1] }
	var valleys []int32
	for i := range int32(n) {
		if valley(i) {
			valleys = append(valleys, i)
		}
	}
	sa := make([]int32, n)
	induce(s, k, small, valleys, sa) // sorts the valleys by their text up to the next valley

	alike := func(a, b int32) bool {
		for d := int32(0); int(max(a, b)+d) < n && s[a+d] == s[b+d] && small[a+d] == small[b+d]; d++ {
			if d > 0 && valley(a+d) {
				return true
			}
		}
		return false
	}
	sorted, names, name := make([]int32, 0, len(valleys)), make([]int32, n/2+1), int32(-1)
	for _, i := range sa {
		if valley(i) {
			if name < 0 || !alike(sorted[len(sorted)-1], i) {
				name++
			}
			sorted, names[i/2] = append(sorted, i), name
		}
	}
	if int(name+1) < len(valleys) {
		for j, i := range valleys {
			sorted[j] = names[i/2]
		}
		for j, v := range suffixArray(sorted, int(name+1)) {
			sorted[j] = valleys[v]
		}
	}
	induce(s, k, small, sorted, sa)
	return sa
}

// induce derives the order of all suffixes from that of the valleys.
func induce(s []int32, k int, small []bool, valleys, sa []int32) {
	buckets := make([]int32, k+1)
	for i, c := range s {
		buckets[c+1]++
		sa[i] = -1
	}
	for c := range k {
		buckets[c+1] += buckets[c]
	}
	heads, tails := slices.Clone(buckets), slices.Clone(buckets[1:])
	front := func(i int32) { sa[heads[s[i]]] = i; heads[s[i]]++ }
	back := func(i int32) { tails[s[i]]--; sa[tails[s[i]]] = i }
	for _, i := range slices.Backward(valleys) {
		back(i)
	}
	front(int32(len(s) - 1)) // it follows from the empty suffix
	for j := range sa {
		if i := sa[j] - 1; i >= 0 && !small[i] {
			front(i)
		}
	}
	copy(tails, buckets[1:])
	for j := len(sa) - 1; j >= 0; j-- {
		if i := sa[j] - 1; i >= 0 && small[i] {
			back(i)
		}
	}
}

// commonPrefixes returns how many letters each suffix shares with the one before it in sa, by its start.
func commonPrefixes(s, sa []int32) []int32 {
	lcp, previous := make([]int32, len(s)), int32(len(s))
	for _, i := range sa {
		lcp[i], previous = previous, i
	}
	h := 0 // falls by at most one from each start to the next
	for i, j := range lcp {
		for max(i, int(j))+h < len(s) && s[i+h] == s[int(j)+h] {
			h++
		}
		lcp[i], h = int32(h), max(h-1, 0)
	}
	return lcp
}
