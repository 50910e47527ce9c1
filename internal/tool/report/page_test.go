package report

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm/result"
)

// These are expressions for what the page shows.
const (
	selection   = `texts("#selection")`
	hint        = `texts("#hint")[0]`
	pressed     = `all("[aria-pressed=true]").map(e => e.dataset.metric)`
	ranksInView = `texts("#graph .mark text")`
)

func TestThePageInABrowser(t *testing.T) {
	if !need.Long() {
		t.Skip("set RTM_TEST_LONG=1")
	}
	chromium := newBrowser(t)
	for _, c := range []struct {
		name string
		test func(*testing.T, browser)
	}{
		{"selection", testSelection}, {"zoom", testZoom}, {"all-ranks", testAllRanks},
		{"colours", testColours}, {"waiting", testWaiting}, {"merged", testMergedMarks},
		{"shot-time", testShotTime}, {"shots", testSelectedShots}, {"layout", testLayout},
		{"figures", testFigures}, {"whole-run", testWholeRun}, {"waiting-caused", testWaitingCaused},
		{"keyboard", testKeyboard}, {"narrow", testNarrowPage}, {"names", testNames},
		{"real", testRealRun}, {"killed", testKilledRun}, {"stored", testStoredReport}, {"sizes", testSizes},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(t, chromium) })
	}
}

// Ranks 4 to 7 are the second of four groups, which ran shots 102 and 106. They share n0 with the first.
func testSelection(t *testing.T, chromium browser) {
	r := simulate(4, []int{2, 2}, 8, 5)
	r.Counters.Shots[5].Seconds = 60
	b := newTab(t, chromium, opened(t, r)).open()
	b.want(`all(".selected").length`, "0")
	for _, click := range []string{labelled("graph", "6"), labelled("tree", "6"), labelled("map", "6")} {
		b.do(chromedp.KeyEvent("\x1b"))
		b.want(`all(".selected").length`, "0")
		b.click(click)
		b.want(selection, "Selected: rank 6 on n0.")
		b.want(selected("graph"), "6")
		b.want(selected("tree")+`.map(t => t.slice(0, 10))`, "spine0,leaf0,n0,"+r.Counters.Ranks[6].Device[:10]+",6")
		b.want(selected("map"), "6")
		b.want(`all("#map .selected").length`, "3") // the subdomain, and the group's two shots
		b.want(`texts("#map > text").filter(t => t.startsWith("Sub"))`, "Subdomains of shot 106, in section")
	}
	b.click(labelled("graph", "9"), chromedp.ButtonModifiers(chromedp.ModifierShift))
	b.want(selected("graph"), "6,9")
	b.screenshot("")

	b.click(`all("#map .mark")[3]`)
	b.want(`texts("#hint")[0].split(",")[0]`, "shot 104")
	b.want(selected("graph"), "12,13,14,15")
	b.click(first("#graph .mark:has(line)"))
	b.want(selected("graph"), "0,1")

	b.click(labelled("tree", "n1"))
	b.click(labelled("tree", "n1"), chromedp.ClickCount(2))
	b.want(ranksInView, "8,9,10,11,12,13,14,15")
	b.click(first("#findings button")) // its rank is out of view
	b.want(selection, "Selected: rank 5 on n0.")
	b.want(pressed, "speed")
}

// Zooming is possible whenever some of the ranks in view are selected and some are not.
func testZoom(t *testing.T, chromium browser) {
	b := newTab(t, chromium, opened(t, simulate(2, []int{2, 1}, 4, 0))).open()
	b.click(labelled("graph", "1"))
	b.click(labelled("graph", "2"), chromedp.ButtonModifiers(chromedp.ModifierShift))
	b.click(first("#zoom"))
	b.screenshot("")
	b.want(ranksInView, "1,2")
	b.click(first("#back"))
	b.click(labelled("graph", "3"))
	for _, want := range []string{"2,3", "3"} {
		b.click(first("#zoom"))
		b.want(ranksInView, want)
	}
	b.want(first("#zoom")+".disabled", "true")
}

// Ranks that wait for most of the run are dark, even if all do. Those that hardly wait are pale.
func testWaiting(t *testing.T, chromium browser) {
	r := simulate(1, []int{4, 1}, 4, 0)
	for i, seconds := range []float32{200, 300, 320, 330} {
		r.Counters.Ranks[i].Seconds[result.Wait] = seconds
		r.Counters.Ranks[i].Seconds[result.Idle] = 300
		r.Counters.Ranks[i].Seconds[result.Save] = seconds / 100
	}
	b := newTab(t, chromium, opened(t, r)).open()
	for metric, dark := range map[string]string{"wait": "4", "idle": "4", "save": "0"} {
		b.click(first("#metrics [data-metric='" + metric + "']"))
		b.screenshot("-" + metric)
		b.want(`all("#graph circle").filter(e => getComputedStyle(e).fill.split(",")[1] < 135).length`, dark)
	}
}

// A mark that stands for many shots or ranks names the worst of them.
func testMergedMarks(t *testing.T, chromium browser) {
	for _, cuts := range [][]int{{8, 8}, {4, 4, 4}} {
		t.Run(fmt.Sprint(len(cuts), "D"), func(t *testing.T) {
			r := simulate(8, cuts, 2000, 301)
			r.Counters.Shots[1234].Seconds = 99
			b := newTab(t, chromium, opened(t, r)).open()
			b.click(darkestMark("graph"))
			b.want(hint+`.split("\n").at(-1)`, "The worst is rank 301 on n37.")
			b.click(first("#clear"))
			b.click(first("#metrics [data-metric='shot time']"))
			b.click(darkestMark("map"))
			b.screenshot("")
			b.want(hint+`.split(" of ")[0]`, "shot 1335, 99 s, the slowest")
			b.want(`texts("#map > text").some(t => t.startsWith("Subdomains of shot 1335,"))`, "true")
			b.want(shownFigures, "99 s,1335")
		})
	}
}

// darkestMark finds the first of a view's circles or rectangles that has the least green.
func darkestMark(view string) string {
	return fmt.Sprintf(`all("#%s .mark > :is(circle, rect)").map(e => [+getComputedStyle(e).fill.split(",")[1], e])
		.reduce((a, b) => b[0] < a[0] ? b : a)[1]`, view)
}

// darkest gives the label of the mark with the least green in its colour, of those that have a label.
func darkest(view string) string {
	return fmt.Sprintf(`all("#%s .mark:has(text)").map(e => [getComputedStyle(e.firstChild).fill.split(",")[1], e.textContent])
		.reduce((a, b) => +b[0] <= +a[0] ? b : a)[1]`, view)
}

func testColours(t *testing.T, chromium browser) {
	r := simulate(1, []int{2, 2}, 3, 1)
	r.Counters.Ranks[2].Seconds[result.Read] = 170
	r.Counters.Ranks[2].Neighbours[0].Gbps, r.Counters.Ranks[3].Neighbours[0].Gbps = 2, 3 // the two ends of one link
	b := newTab(t, chromium, opened(t, r)).open()
	for metric, worst := range map[string]string{"speed": "1", "computing": "1", "read": "2"} {
		b.click(first("#metrics [data-metric='" + metric + "']"))
		for _, view := range []string{"graph", "tree", "map"} {
			b.want(darkest(view), worst)
		}
		b.want(`texts("#ranks button")[0]`, "rank "+worst)
	}
	b.click(first("#metrics [data-metric='read']"))
	b.want(`texts("#most")`, "170 s")
	b.click(first("#metrics [data-metric='link rate']"))
	b.click(`all("#graph .mark:has(line)").at(-1)`)
	b.want(`texts("#hint")[0].split("\n").slice(1)`, "ranks 2–3 on n0,link rate: 3 Gbit/s")
}

func testNames(t *testing.T, chromium browser) {
	const name = `"'><img src=x onerror=console.error(1)><script>console.error(2)</script></script>&amp;{{1}}`
	const file = `<b onclick="x">&amp;.json`
	r := simulate(1, []int{2, 1}, 2, 1)
	for i := range r.Counters.Ranks {
		rank := &r.Counters.Ranks[i]
		rank.Host, rank.Switch, rank.Device = name, name, name
	}
	r.DeviceName, r.Image, r.Picture, r.Warnings, r.ShotsFailed = name, name, name, []string{name}, []result.FailedShot{{Reason: name}}
	r.Findings[0].Kind, r.Findings[0].Text, r.Findings[0].Cure = name, name, name
	run, err := Open(stored(t, r, file))
	must(t, err)
	delays := []result.Delay{{Kind: name, Host: name, Phase: name, Origin: 1, Ranks: []int{0}, Seconds: 1, Path: []int{0, 1}}}
	run.Trace = &result.Trace{Delays: delays, Patterns: []result.Pattern{{
		Name: name, Kind: name, Phases: []string{name}, Ranks: []int{0, 1}, Pairs: [][2]int{{0, 1}}, WaitSeconds: 1,
		Shape: reply(), Delays: delays,
	}}}

	b := newTab(t, chromium, run).open()
	b.want(`document.title`, file+" · rtm")
	b.want(`texts("#findings p")[0]`, name)
	b.want(`texts("#notes li")[1]`, name)
	b.want(`texts("#delays td")[2]`, name)
	b.click(first("#patterns article button"))
	b.want(selection, "Selected: ranks 0–1 on "+name+".")
	b.click(labelled("graph", "1"))
	b.want(`texts("#hint")[0].split("\n")[1]`, "rank 1 on "+name)
	b.want(`texts("#ranks td.name")[1]`, name)
	b.want(`all("img, [onclick], [onerror], script:not([type=module])").length`, "0")
	b.want(`performance.getEntriesByType("resource").length`, "0")
	b.screenshot("")
}

func testRealRun(t *testing.T, chromium browser) {
	j := rtmtest.New(t, 3, rtmtest.Spread(3, 7, 100, 200))
	_, r := j.Migrate(4, "compute.ranks_per_shot=4", "output.trace=$/trace")
	run, err := Open(j.Path("image.report.json"))
	must(t, err)
	must(t, run.AddTrace(j.Path("trace")))
	ends := 0
	for _, rank := range r.Counters.Ranks {
		ends += len(rank.Neighbours)
	}
	b := newTab(t, chromium, run).open()
	b.screenshot("")
	b.want(first("#summary img")+".naturalWidth > 100", "true")
	b.want(`all("#notes li").length`, fmt.Sprint(len(r.Warnings)))
	b.want(`texts("#graph .mark text").sort()`, "0,1,2,3")
	b.want(`all("#graph .mark:has(line)").length`, fmt.Sprint(ends/2))
	b.want(`all("#patterns article").length`, fmt.Sprint(len(run.Trace.Patterns)))
	b.want(sumOfShares, "100")
	b.want(`texts("#patterns h3").some(t => t.startsWith("border exchange"))`, "true")
	b.click(first("#patterns article button"))
	b.want(selection, "Selected: ranks 0–3 on "+r.Counters.Ranks[0].Host+".")
	b.click(first("#map .mark"))
	b.want(`texts("#hint")[0].split(",")[0]`, "shot 7")
}

func testStoredReport(t *testing.T, chromium browser) {
	run, err := Open("../../../testdata/report-1.json")
	must(t, err)
	b := newTab(t, chromium, run).open()
	b.click(first("#findings button"))
	b.screenshot("")
	b.want(selected("graph"), "1")
	b.want(sumOfShares, "100")
}

func testKilledRun(t *testing.T, chromium browser) {
	var run Run
	must(t, run.AddTrace(storedTrace))
	b := newTab(t, chromium, &run).open()
	b.screenshot("")
	b.want(`document.title`, "trace-1 · rtm")
	b.want(`all("#patterns article").length`, fmt.Sprint(len(run.Trace.Patterns)))
	b.want(`all("button, .healthy, dl").length`, "0")
}
