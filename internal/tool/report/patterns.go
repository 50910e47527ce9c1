package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"rtm.example/rtm/rtm/result"
)

// A shownPattern is a communication pattern, as the page describes it.
type shownPattern struct {
	result.Pattern
	// Heading is the pattern's name, with its ranks if another pattern has the same name.
	Heading string
	// MeanWait is the pattern's waiting, averaged over all the ranks of the run. Unlike the sum over
	// the ranks, it can be compared with the length of the run.
	MeanWait float64
}

// Patterns returns the communication patterns to draw, which are those with the most waiting.
func (p *page) Patterns() []shownPattern {
	const shown = 24
	patterns := p.Trace.Patterns[:min(len(p.Trace.Patterns), shown)]
	uses := map[string]int{}
	for _, pattern := range patterns {
		uses[pattern.Name]++
	}
	all := make([]shownPattern, len(patterns))
	for i, pattern := range patterns {
		all[i] = shownPattern{
			Pattern:  pattern,
			Heading:  cmp.Or(pattern.Name, "other messages"),
			MeanWait: pattern.WaitSeconds / float64(max(p.Trace.Ranks, 1)),
		}
		if uses[pattern.Name] > 1 {
			all[i].Heading += ", on " + formatRanks(pattern.Ranks)
		}
	}
	return all
}

// Between says which ranks exchange the messages, as in "the ranks 0↔1, 2↔3".
func (p shownPattern) Between() string {
	const shown = 32
	// allPairs reports whether the ranks form that many equal sets, within which all pairs talk.
	allPairs := func(sets int) bool {
		n := len(p.Ranks) / sets
		return n > 2 && n*sets == len(p.Ranks) && len(p.Pairs) == sets*n*(n-1)/2
	}
	switch {
	case allPairs(1):
		return "all pairs of " + formatRanks(p.Ranks)
	case p.Copies > 1 && allPairs(p.Copies):
		return fmt.Sprintf("all pairs within each of %s of %s",
			plural(p.Copies, "set"), plural(len(p.Ranks)/p.Copies, "rank"))
	}
	names := make([]string, min(len(p.Pairs), shown))
	for i := range names {
		names[i] = fmt.Sprintf("%d↔%d", p.Pairs[i][0], p.Pairs[i][1])
	}
	text := "the ranks " + strings.Join(names, ", ")
	if len(p.Pairs) > shown {
		text += fmt.Sprintf(" and %s more that -json lists", formatCount(len(p.Pairs)-shown))
	}
	if p.Kind == "pair" || p.Kind == "graph" { // These add nothing to the list.
		return text
	}
	return text + ", in the shape of a " + p.Kind
}

// WaitPhases names the phases in which the ranks waited, as in "the forward and backward phases".
func (p shownPattern) WaitPhases() string {
	return "the " + english.WordSeries(p.Phases, "and") + " " + english.PluralWord(len(p.Phases), "phase", "")
}

// ShareOfWait returns a time as a percentage of the pattern's waiting.
func (p shownPattern) ShareOfWait(seconds float64) string { return percentage(seconds, p.WaitSeconds) }

// Delays returns the delays to list, which are the costliest ones.
func (p *page) Delays() []result.Delay {
	const shown = 8
	return p.Trace.Delays[:min(len(p.Trace.Delays), shown)]
}

// describeChain writes the path of a delay, as in "rank 2 waited for 3, which waited for 1".
func describeChain(path []int) string {
	if len(path) < 2 {
		return ""
	}
	var causes []string
	for _, rank := range path[1:] {
		causes = append(causes, fmt.Sprint("waited for ", rank))
	}
	return fmt.Sprintf("rank %d %s", path[0], strings.Join(causes, ", which "))
}
