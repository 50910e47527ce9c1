package pattern

import (
	"iter"
	"slices"
)

// A repeat is a sequence that occurs more than once, and less often if a letter is added at either end.
type repeat struct {
	at, length int32 // of one occurrence
	count      int32 // of occurrences, which may overlap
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
				r := repeat{at: i, length: top.length, count: int32(j) + 1 - top.first}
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

// mostUses is how often a letter may occur in a loop's body. One that occurs more often is an inner loop.
const mostUses = 4

// body returns the body of the loop that accounts for most of s, or nil if nothing repeats. Each maximal repeat offers
// its shortest period, which is the loop's body even if the repeat spans several rounds or a part of one.
func body(s []int32, k int) (best []int32) {
	most, uses := 0, make([]int, k)
	for r := range maximalRepeats(s, k) {
		if int(r.length) > 2*mostUses*k || int(r.count)*int(r.length) < most {
			continue
		}
		w := s[r.at:][:r.length]
		w = w[:period(w)]
		covered := int(r.count) * len(w)
		if covered < most || covered == most && slices.Compare(w, best) >= 0 {
			continue
		}
		inner := slices.ContainsFunc(w, func(c int32) bool { uses[c]++; return uses[c] > mostUses })
		for _, c := range w {
			uses[c] = 0
		}
		if !inner {
			best, most = w, covered
		}
	}
	return best
}

// period returns the least shift under which w matches itself, from its longest border (Knuth, Morris and Pratt).
func period(w []int32) int {
	border := make([]int32, len(w))
	for i, n := 1, int32(0); i < len(w); i++ {
		for n > 0 && w[i] != w[n] {
			n = border[n-1]
		}
		if w[i] == w[n] {
			n++
		}
		border[i] = n
	}
	return len(w) - int(border[len(w)-1])
}
