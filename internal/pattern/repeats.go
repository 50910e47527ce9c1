package pattern

import "iter"

// A repeat is a sequence that occurs more than once, and less often if a letter is added at either end.
type repeat struct {
	at, length int32 // of one occurrence
	count      int32 // of occurrences, which may overlap
	stem       int32 // the length of its longest prefix that occurs more often
}

// maximalRepeats yields those of s, whose letters run from 0 to k − 1, in linear time.
// A run of the suffix array with a common prefix is a sequence that cannot grow to the
// right. It cannot grow to the left either if different letters come before its suffixes.
func maximalRepeats(s []int32, k int) iter.Seq[repeat] {
	const mixed = -1
	type run struct{ length, first, before int32 }
	merge := func(a, b int32) int32 {
		if a != b {
			return mixed
		}
		return a
	}
	return func(yield func(repeat) bool) {
		sa := suffixArray(s, k)
		lcp, open := commonPrefixes(s, sa), []run{{}}
		for j, i := range sa {
			last, next := run{first: int32(j), before: mixed}, int32(0)
			if i > 0 {
				last.before = s[i-1]
			}
			if j+1 < len(sa) {
				next = lcp[sa[j+1]]
			}
			for top := open[len(open)-1]; top.length > next; top = open[len(open)-1] {
				open = open[:len(open)-1]
				last = run{top.length, top.first, merge(top.before, last.before)}
				r := repeat{at: i, length: top.length, count: int32(j) + 1 - top.first, stem: max(next, open[len(open)-1].length)}
				if last.before == mixed && !yield(r) {
					return
				}
			}
			if top := &open[len(open)-1]; top.length == next {
				top.before = merge(top.before, last.before)
			} else {
				open = append(open, run{next, last.first, last.before})
			}
		}
	}
}

// A repeat ties two neighbouring letters into one pattern if it accounts for half of the
// rarer one's occurrences, which noise does not, and an eighth of the commoner one's, which
// the steps of an outer loop do not. The gap between the two lets a loop skip some messages.
const rarerShare, commonerShare = 2, 8

// ties calls tie, perhaps many times, for the pairs of letters that belong together.
func ties(s []int32, k int, tie func(a, b int32)) {
	counts := make([]int, k)
	for _, c := range s {
		counts[c]++
	}
	for r := range maximalRepeats(s, k) {
		n := int(r.count)
		if commonerShare*n < counts[s[r.at]] {
			continue
		}
		for i := r.at + max(r.stem, 1); i < r.at+r.length; i++ { // the stem is a commoner repeat, and has its own turn
			a, b := counts[s[i-1]], counts[s[i]]
			if rarerShare*n >= min(a, b) && commonerShare*n >= max(a, b) {
				tie(s[i-1], s[i])
			}
		}
	}
}
