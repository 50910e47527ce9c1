package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/internal/sys/tags"
	"rtm.example/rtm/rtm/result"
)

// pageText returns a page's HTML, with each stretch of white space as one space.
func pageText(t *testing.T, run *Run) string {
	t.Helper()
	var page strings.Builder
	must(t, run.WriteHTML(&page))
	return strings.Join(strings.Fields(page.String()), " ")
}

func TestPatternsAreInOrderOfWaitingAndNameEachPhaseOfIt(t *testing.T) {
	var run Run
	must(t, run.AddTrace(storedTrace))
	byWaiting := func(p, q result.Pattern) int { return cmp.Compare(q.WaitSeconds, p.WaitSeconds) }
	if !slices.IsSortedFunc(run.Trace.Patterns, byWaiting) {
		t.Error("the patterns are not in order of their waiting")
	}
	_, exchange, _ := strings.Cut(pageText(t, &run), "<h3>border exchange")
	exchange, _, _ = strings.Cut(exchange, "</article>")
	if !strings.Contains(exchange, "forward") || !strings.Contains(exchange, "backward") {
		t.Errorf("the border exchange lacks one of its phases: %.400s", exchange)
	}
}

func TestAPatternIsDescribedAsItIsDrawn(t *testing.T) {
	shape := reply()
	shape.Rows[0].Steps[1].Messages = 103
	run := Run{Trace: &result.Trace{Ranks: 4, Seconds: 10, Patterns: []result.Pattern{{
		Kind: "graph", Ranks: []int{0, 1, 2, 3}, Pairs: [][2]int{{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}},
		Count: 3, Messages: 105, Seconds: 49.6, WaitSeconds: 30, Shape: shape,
		Delays: []result.Delay{{Kind: "late sender", Seconds: 15}},
	}}}}
	page := pageText(t, &run)
	for _, want := range []string{"all pairs", ">→1 ×103<", "7.5 s", "50% of"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	for _, misleading := range []string{"0↔1", "49.6 s", " 30 s", " 15 s"} {
		if strings.Contains(page, misleading) {
			t.Errorf("the page of a run of 10 s has %q", misleading)
		}
	}
}

func TestNoTwoPatternsHaveOneHeading(t *testing.T) {
	run := Run{Trace: new(result.Trace)}
	for i, tag := range []int{tags.Save, tags.SaveRequest, tags.SaveRequest} {
		p := result.Pattern{Name: patternName([]int{tag}), Kind: "star", Ranks: []int{0, 1, 2, 3}[:2+i]}
		run.Trace.Patterns = append(run.Trace.Patterns, p)
	}
	headings := regexp.MustCompile(`<h3>.*?</h3>`).FindAllString(pageText(t, &run), -1)
	if len(slices.Compact(slices.Sorted(slices.Values(headings)))) != 3 {
		t.Errorf("the headings are %q", headings)
	}
}
