package report

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// wholePage returns a run of four ranks with all that a page can show: an image, a finding and a trace.
func wholePage(t *testing.T) *Run {
	run := opened(t, simulate(2, []int{2, 1, 1}, 8, 3))
	var traced Run
	must(t, traced.AddTrace(storedTrace))
	run.Trace = traced.Trace
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1200, 900))))
	run.picture, run.Report.Image = picture.Bytes(), "image.sgy"
	return run
}

func (b tab) press(keys string) {
	b.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// tabTo presses Tab until an element that matches the selector has the focus.
func (b tab) tabTo(selector string) {
	b.Helper()
	for range 60 {
		b.press(kb.Tab)
		if b.text(fmt.Sprintf("document.activeElement.matches(%q)", selector)) == "true" {
			return
		}
	}
	b.Fatalf("Tab never reaches %s", selector)
}

func testKeyboard(t *testing.T, chromium browser) {
	b := newTab(t, chromium, wholePage(t)).open()
	b.tabTo("#summary figure *")
	b.press(kb.Enter)
	b.want(first("#summary img")+".height", "900")
	b.press(" ")
	b.want(first("#summary img")+".height", "460")

	b.tabTo("#findings button")
	b.press(kb.Enter + kb.Tab) // The focus follows the page down to the views.
	b.want(`document.activeElement.id`, "scope-bar")
	b.press(kb.End)
	b.want(hint, "finish 1%: 5 s per rank")
	b.press(kb.Enter)
	b.want(pressed, "finish")
	b.tabTo("[data-metric=speed]")
	b.want(hint, "cells updated per second of computing")
	b.press(kb.Enter + kb.Escape)

	for _, view := range []string{"graph", "tree", "map"} {
		b.tabTo("#" + view)
		// The arrow keys reach each mark, with the tooltip that the mouse gets.
		b.want(fmt.Sprintf(`(() => {
			const marks = all("#%s .mark"), hint = () => texts("#hint")[0];
			const byMouse = marks.map(m => (m.dispatchEvent(new MouseEvent("mousemove", {bubbles: true})), hint()));
			const press = key => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key}));
			const byKeys = marks.map((_, i) => (press(i ? "ArrowRight" : "Home"), hint()));
			return marks.length > 0 && byMouse.every(text => text && byKeys.includes(text));
		})()`, view), "true")
		b.press(kb.Escape + "w" + kb.Enter)
		b.want(selection, "Selected: rank 3 on n0.")
		b.want(`all("#`+view+` .cursor.selected").length`, "1")
		b.screenshot("-" + view)
	}
	b.press(kb.ArrowLeft)
	b.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierShift)))
	b.want(selected("graph"), "2,3")
	b.press("+")
	b.want(ranksInView, "2,3")
	b.press("--")
	b.want(ranksInView, "0,1,2,3")

	b.tabTo("#ranks button")
	b.press(kb.Enter)
	b.want(`document.activeElement.textContent`, "rank 3")
	b.tabTo("#patterns .steps summary")
	b.press(kb.Enter)
	b.want(`[...new Set(texts("article:first-of-type title").map(t => all("article")[0].innerText.includes(t)))]`, "true")
}

func testNarrowPage(t *testing.T, chromium browser) {
	b := newTab(t, chromium, wholePage(t)).open()
	legible := func(step string) {
		t.Helper()
		b.screenshot("-" + step)
		b.want(`document.documentElement.scrollWidth`, "360")
		b.want(first("#selection")+`.clientWidth > 300`, "true")
		b.want(`all("#views svg").filter(e => e.getScreenCTM().a < 0.99).length`, "0") // Text keeps its size.
		b.want(`all("#views text").filter(e => {
			const text = e.getBoundingClientRect(), view = e.closest("svg").getBoundingClientRect();
			return text.left < view.left || text.right > view.right;
		}).map(e => e.textContent)`, "")
		b.want(`all(".bar span").filter(e => e.scrollWidth > e.clientWidth).map(e => e.textContent)`, "")
		b.want(`all("#hint, #views figure, #ranks .shown").filter(e => e.getBoundingClientRect().right > 360).length`, "0")
	}
	b.do(chromedp.EmulateViewport(360, 740))
	b.nextFrame()
	legible("turned")
	b.open()
	legible("opened")
	b.click(first("#findings button"))
	legible("selected")
	b.want(`(r => r.top > 0 && r.bottom < 740)(`+first("#ranks")+`.getBoundingClientRect())`, "true")
	b.want(`all(".wide:has(table)").map(e => e.previousElementSibling.innerText.includes("sideways"))`, "true,true")
	b.click(first("#zoom"))
	b.click(labelled("tree", "3"))
	legible("zoomed")
}
