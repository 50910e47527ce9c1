package report

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

const (
	mapMarks    = `all("#map .mark")`
	cursorIndex = mapMarks + `.findIndex(m => m.matches(".cursor"))`
)

// manyShots has 400 shots on three ranks, and so 50 rows of 8 in 2D. Rank 2 ran the slowest, shot
// 103, and the slowest of the last row, shot 499. Rank 0 reads longest.
func manyShots(t *testing.T, cuts ...int) *Run {
	r := simulate(3, cuts, 400, 0)
	r.Findings = nil
	r.Counters.Shots[2].Seconds, r.Counters.Shots[398].Seconds = 99, 40
	r.Counters.Ranks[0].Seconds[0] = 70
	if len(cuts) == 3 {
		for i := range 3 { // These sources share a square.
			r.Counters.Shots[i].Source = [2]float64{431e3 + 5*float64(i), 6477e3}
		}
	}
	return opened(t, r)
}

// The subdomains show the time of their own shot, and not that of their rank's longest.
func testShotTime(t *testing.T, chromium browser) {
	b := newTab(t, chromium, manyShots(t, 1, 1)).open()
	b.want(pressed, "computing") // No rank waits for borders.
	b.click(first("#metrics [data-metric='shot time']"))
	b.tabTo("#map")
	b.press("w")
	b.want(cursorIndex, "0")
	b.click(mapMarks + "[49]")
	b.press(kb.End)
	b.want(hint, "subdomain of shot 499\nrank 2 on n0\nshot time: 40 s")
	b.press("w")
	b.want(cursorIndex, "0")
	b.click(labelled("graph", "2"))
	b.want(hint, "group 2\nrank 2 on n0\nshot time: 99 s\nThe longest is shot 103.")
}

func testSelectedShots(t *testing.T, chromium browser) {
	b := newTab(t, chromium, manyShots(t, 1, 1)).open()
	b.click(first("#metrics [data-metric='read']"))
	b.click(mapMarks + "[0]")
	b.screenshot("")
	b.want(hint, "shot 103, 99 s, the slowest of 8 shots\nShot 103 ran on rank 2 on n0.\n"+
		"Of the ranks that ran these shots, the worst is rank 0 on n0.\nread: 70 s at worst, over the whole run")
	b.want(selection, "Selected: 8 shots, run by ranks 0–2 on n0.")
	b.want(`all("#map .selected").length`, "2") // the row, and its slowest shot's subdomain
	b.click(first("#zoom"))
	b.screenshot("-zoomed")
	b.want(mapMarks+".length", "9")
	b.click(mapMarks + "[1]")
	b.want(selection, "Zoomed to 8 shots, run by ranks 0–2 on n0. Selected: shot 102, run by rank 1 on n0.")
	b.click(first("#back"))
	b.want(mapMarks+".length", "51")

	b = newTab(t, chromium, manyShots(t, 1, 1, 1)).open()
	b.click(first("#metrics [data-metric='shot time']"))
	b.tabTo("#map")
	b.press("w" + kb.Enter + "+")
	b.screenshot("-3D")
	b.want(mapMarks+".length", "5") // three sources, and the subdomain in plan and in section
}

// Up and Down move as the marks are drawn, and a 3D shot's subdomains name all their ranks.
func testLayout(t *testing.T, chromium browser) {
	b := newTab(t, chromium, opened(t, simulate(1, []int{2, 2, 2}, 3, 0))).open()
	b.want(`texts("#map .mark text")`, "0, 1,2, 3,4, 5,6, 7,0, 2,1, 3,4, 6,5, 7")
	b.tabTo("#tree")
	b.press(kb.End)
	for rank := 6; rank > 4; rank-- {
		b.press(kb.ArrowUp)
		b.want(`texts("#tree .cursor")`, fmt.Sprint(rank))
	}
	b.tabTo("#map")
	b.press(kb.End + kb.ArrowLeft + kb.ArrowLeft + kb.ArrowLeft + kb.ArrowLeft + kb.ArrowDown)
	b.want(`texts("#map .cursor")`, "4, 5")
}
