package pattern

import "slices"

// suffixArray returns the starts of the suffixes of s in lexical order. The symbols of s run from
// 0 to k − 1. It takes linear time, by induced sorting (SA-IS; Nong, Zhang and Chan 2009).
func suffixArray(s []int32, k int) []int32 {
	if len(s) == 0 {
		return nil
	}
	t := classifySuffixes(s, k)
	var lms []int32
	for i := range int32(len(s)) {
		if t.isLMS(i) {
			lms = append(lms, i)
		}
	}

	// One induction sorts the LMS substrings, which are then named by their order. Two LMS
	// positions are never adjacent, so the name of position i is kept at i/2.
	sa := make([]int32, len(s))
	t.induce(lms, sa)
	sorted := make([]int32, 0, len(lms))
	names := make([]int32, len(s)/2+1)
	distinct := 0
	for _, i := range sa {
		if !t.isLMS(i) {
			continue
		}
		if distinct == 0 || !t.sameLMSSubstring(sorted[len(sorted)-1], i) {
			distinct++
		}
		names[i/2] = int32(distinct - 1)
		sorted = append(sorted, i)
	}

	// If names repeat, the order of the LMS suffixes is that of the suffixes of the string of names.
	if distinct < len(lms) {
		reduced := sorted // reuses the memory
		for j, i := range lms {
			reduced[j] = names[i/2]
		}
		for j, start := range suffixArray(reduced, distinct) {
			sorted[j] = lms[start]
		}
	}
	t.induce(sorted, sa)
	return sa
}

// A classifiedText is a string s of k symbols, with the type of each suffix. A suffix is S-type
// (smaller) if it sorts before the next one, and L-type otherwise.
type classifiedText struct {
	s     []int32
	k     int
	sType []bool
}

func classifySuffixes(s []int32, k int) classifiedText {
	sType := make([]bool, len(s))
	for i := len(s) - 2; i >= 0; i-- {
		sType[i] = s[i] < s[i+1] || s[i] == s[i+1] && sType[i+1]
	}
	return classifiedText{s, k, sType}
}

// isLMS reports whether suffix i is leftmost S-type: it is S-type, and the one before is L-type.
func (t classifiedText) isLMS(i int32) bool { return i > 0 && t.sType[i] && !t.sType[i-1] }

// sameLMSSubstring reports whether the text is the same from a and from b up to the next LMS position.
func (t classifiedText) sameLMSSubstring(a, b int32) bool {
	for d := int32(0); int(max(a, b)+d) < len(t.s); d++ {
		if t.s[a+d] != t.s[b+d] || t.sType[a+d] != t.sType[b+d] {
			return false
		}
		if d > 0 && t.isLMS(a+d) {
			return true
		}
	}
	return false
}

// induce fills sa with the order of all suffixes that follows from that of the LMS suffixes.
func (t classifiedText) induce(lms, sa []int32) {
	s := t.s
	// The suffixes that start with symbol c fill sa[buckets[c]:buckets[c+1]].
	buckets := make([]int32, t.k+1)
	for i, c := range s {
		buckets[c+1]++
		sa[i] = -1
	}
	for c := range t.k {
		buckets[c+1] += buckets[c]
	}
	heads, tails := slices.Clone(buckets), slices.Clone(buckets[1:])
	putAtHead := func(i int32) {
		sa[heads[s[i]]] = i
		heads[s[i]]++
	}
	putAtTail := func(i int32) {
		tails[s[i]]--
		sa[tails[s[i]]] = i
	}

	for _, i := range slices.Backward(lms) {
		putAtTail(i)
	}
	putAtHead(int32(len(s) - 1)) // it is induced by the empty suffix, which sorts first
	for j := range sa {
		if i := sa[j] - 1; i >= 0 && !t.sType[i] {
			putAtHead(i)
		}
	}
	copy(tails, buckets[1:])
	for j := len(sa) - 1; j >= 0; j-- {
		if i := sa[j] - 1; i >= 0 && t.sType[i] {
			putAtTail(i)
		}
	}
}

// commonPrefixes returns the permuted longest-common-prefix array: entry i is how many symbols the
// suffix that starts at i shares with the suffix before it in sa.
func commonPrefixes(s, sa []int32) []int32 {
	// At first, lcp[i] holds the start of that other suffix.
	lcp := make([]int32, len(s))
	previous := int32(len(s))
	for _, i := range sa {
		lcp[i] = previous
		previous = i
	}
	shared := 0 // falls by at most one from each start to the next, which keeps the time linear
	for i, j := range lcp {
		for max(i, int(j))+shared < len(s) && s[i+shared] == s[int(j)+shared] {
			shared++
		}
		lcp[i] = int32(shared)
		shared = max(shared-1, 0)
	}
	return lcp
}
