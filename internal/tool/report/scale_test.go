package report

import (
	"fmt"
	"os"
	"testing"

	"rtm.example/rtm/rtm/result"
)

// However many ranks there are, the marks stay few, and zooming in on the finding reaches its rank.
func testSizes(t *testing.T, chromium browser) {
	for _, r := range []*result.Report{
		simulate(1, []int{1, 1}, 20, 0), simulate(8, []int{2, 2, 2}, 90, 21), simulate(1, []int{32, 16, 8}, 500, 1234),
		simulate(1024, []int{4, 4, 4}, 10_000, 40_021),
	} {
		t.Run(fmt.Sprint("ranks-", r.Ranks), func(t *testing.T) {
			b, slow := newTab(t, chromium, opened(t, r)).open(), r.Findings[0].Ranks[0]
			b.screenshot("")
			b.want(`["graph", "tree", "map"].map(v => all("#" + v + " .mark").length).filter(n => n < 1 || n > 2500)`, "")
			b.click(first("#findings button"))
			b.want(`all("#graph .selected circle").length`, "1")
			if r.Ranks > 1 {
				b.click(first("#zoom"))
			}
			b.screenshot("-zoomed")
			b.click(first("#graph .selected circle"))
			b.want(selection+`[0].split("Selected: ")[1]`, fmt.Sprintf("rank %d on n%d.", slow, slow/8))
			wantSmall(t, b.path)
		})
	}
}

func wantSmall(t testing.TB, path string) (megabytes float64) {
	info, err := os.Stat(path)
	must(t, err)
	megabytes = float64(info.Size()) / 1e6
	if megabytes >= 20 {
		t.Errorf("the page takes %.1f MB", megabytes)
	}
	return megabytes
}

// The time is from asking for the file until the views are on the screen.
func BenchmarkOpen(b *testing.B) {
	chromium := newBrowser(b)
	for _, c := range []struct {
		groups int
		cuts   []int
	}{{1024, []int{4, 4, 4}}, {1, []int{64, 32, 32}}} {
		b.Run(fmt.Sprintf("ranks=65536,groups=%d", c.groups), func(b *testing.B) {
			tab := newTab(b, chromium, opened(b, simulate(c.groups, c.cuts, 10_000, 40_021)))
			for b.Loop() {
				tab.open()
			}
			b.ReportMetric(wantSmall(b, tab.path), "MB")
		})
	}
}
