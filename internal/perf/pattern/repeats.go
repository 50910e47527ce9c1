package pattern

import (
	"iter"
	"slices"
)

// A repeat is a maximal repeat: a substring that occurs more than once, and that occurs less often
// if a symbol is added at either end.
type repeat struct {
	// at and length locate one occurrence.
	at, length int32
	// count is the number of occurrences, which may overlap.
	count int32
}

// An interval is a run of the suffix array whose suffixes have a common prefix.
type interval struct {
	// length is that of the common prefix, and first is the run's first index in the suffix array.
	length, first int32
	// before is the symbol that precedes all of the suffixes, or mixed.
	before int32
}

// mixed stands for the symbol before some suffixes, if they are not all preceded by the same one.
const mixed = -1

func mergeBefore(a, b int32) int32 {
	if a != b {
		return mixed
	}
	return a
}

// maximalRepeats yields the maximal repeats of s, whose symbols run from 0 to k − 1, in linear time.
// The common prefix of an interval is a substring that cannot grow to the right. It cannot grow to
// the left either if its occurrences are preceded by different symbols.
func maximalRepeats(s []int32, k int) iter.Seq[repeat] {
	return func(yield func(repeat) bool) {
		sa := suffixArray(s, k)
		lcp := commonPrefixes(s, sa)
		open := []interval{{}} // a stack of nested intervals, with the longest prefix on top
		for j, i := range sa {
			last := interval{first: int32(j), before: mixed}
			if i > 0 {
				last.before = s[i-1]
			}
			var sharedWithNext int32
			if j+1 < len(sa) {
				sharedWithNext = lcp[sa[j+1]]
			}
			// Each interval whose prefix the next suffix lacks ends here.
			for open[len(open)-1].length > sharedWithNext {
				top := open[len(open)-1]
				open = open[:len(open)-1]
				last = interval{top.length, top.first, mergeBefore(top.before, last.before)}
				r := repeat{at: i, length: top.length, count: int32(j) + 1 - top.first}
				if last.before == mixed && !yield(r) {
					return
				}
			}
			if top := &open[len(open)-1]; top.length == sharedWithNext {
				top.before = mergeBefore(top.before, last.before)
			} else {
				open = append(open, interval{sharedWithNext, last.first, last.before})
			}
		}
	}
}

// maxUses is how often a symbol may occur in a loop's body. One that occurs more often is taken
// for an inner loop.
const maxUses = 4

// loopBody returns the body of the loop that covers most of s, or nil if nothing repeats. The
// candidates are the shortest periods of the maximal repeats. The period is the loop's body even
// if the repeat spans several iterations, or ends within one. A tie goes to the lexically first.
func loopBody(s []int32, k int) (best []int32) {
	bestCovered := 0
	uses := make([]int, k)
	for r := range maximalRepeats(s, k) {
		if int(r.length) > 2*maxUses*k || int(r.count)*int(r.length) < bestCovered {
			continue
		}
		body := s[r.at:][:r.length]
		body = body[:period(body)]
		covered := int(r.count) * len(body)
		better := covered > bestCovered || covered == bestCovered && slices.Compare(body, best) < 0
		if better && !hasInnerLoop(body, uses) {
			best, bestCovered = body, covered
		}
	}
	return best
}

// hasInnerLoop reports whether a symbol occurs in body more than maxUses times. The slice uses is
// scratch space with a zero for each symbol, and is left so.
func hasInnerLoop(body []int32, uses []int) bool {
	most := 0
	for _, c := range body {
		uses[c]++
		most = max(most, uses[c])
	}
	for _, c := range body {
		uses[c] = 0
	}
	return most > maxUses
}

// period returns the least shift under which w matches itself. That is its length less its longest
// proper prefix that is also a suffix, which the prefix function of Knuth, Morris and Pratt gives.
func period(w []int32) int {
	prefix := make([]int32, len(w))
	var n int32
	for i := 1; i < len(w); i++ {
		for n > 0 && w[i] != w[n] {
			n = prefix[n-1]
		}
		if w[i] == w[n] {
			n++
		}
		prefix[i] = n
	}
	return len(w) - int(prefix[len(w)-1])
}
