package report

import (
	"fmt"
	"strings"
	"testing"
)

const storedTrace = "../../../testdata/trace-1"

func TestPatternsAreNamedWithTheirPairsOfRanks(t *testing.T) {
	var run Run
	must(t, run.AddTrace(storedTrace))
	var page strings.Builder
	must(t, run.WriteHTML(&page))
	for _, want := range []string{"<h3>border exchange<", "between the ranks 0↔1, 2↔3.", "shot queue", "saving"} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	for _, p := range run.Summary().Patterns {
		if p.Name == "" || len(p.Pairs) == 0 || p.Name == "border exchange" && fmt.Sprint(p.Pairs) != "[[0 1] [2 3]]" {
			t.Errorf("the pattern with the tags %v is %q, between %v", p.Tags, p.Name, p.Pairs)
		}
	}
}
