package report

import (
	"context"
	"flag"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/testutil/need"
)

var screenshots = flag.String("screenshots", "", "keep the pages and pictures of them in this folder")

type browser struct{ ctx context.Context }

// newBrowser starts Chromium, which can resolve no name and so reaches nothing but files.
func newBrowser(t testing.TB) browser {
	path, err := exec.LookPath("chromium")
	need.Have(t, err == nil, "chromium")
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.StartTimeout(2*time.Minute),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	ctx, end := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(end)
	ctx, end = chromedp.NewContext(ctx)
	t.Cleanup(end)
	must(t, chromedp.Do(ctx))
	return browser{ctx}
}

// A tab shows one page. When its test ends, the console must be empty.
type tab struct {
	testing.TB
	ctx  context.Context
	path string
}

func newTab(t testing.TB, chromium browser, run *Run) tab {
	dir := t.TempDir()
	if *screenshots != "" {
		dir = *screenshots
	}
	path, err := filepath.Abs(filepath.Join(dir, filepath.Base(t.Name())+".html"))
	must(t, err)
	must(t, atomicfile.Write(path, run.WriteHTML))
	ctx, end := chromedp.NewContext(chromium.ctx)
	t.Cleanup(end)
	b := tab{t, ctx, path}
	b.do(chromedp.EmulateViewport(1400, 1500))
	console := chromedp.Console(ctx)
	t.Cleanup(func() {
		const last = "the end of the test"
		b.text(fmt.Sprintf("console.log(%q)", last))
		for m, err := range console {
			must(t, err)
			if m.Text == last {
				return
			}
			t.Errorf("the console says: %v", m)
		}
	})
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 2*time.Minute)
	defer cancel()
	if chromedp.FromContext(b.ctx).Target == nil {
		ctx = b.ctx // the tab lives as long as the context that first uses it
	}
	must(b, chromedp.Do(ctx, steps...))
}

// open returns once the views are drawn and a frame has shown them.
func (b tab) open() tab {
	b.Helper()
	b.do(chromedp.Navigate((&url.URL{Scheme: "file", Path: b.path}).String()),
		chromedp.Poll[chromedp.Void](`document.body.matches(".ready, :not(:has(#explore))")`))
	b.nextFrame()
	return b
}

func (b tab) nextFrame() {
	b.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](
		`new Promise(done => requestAnimationFrame(() => setTimeout(done)))`, chromedp.EvalAwaitPromise))
}

// helpers are what the tests' expressions may call: all(selector), and texts(selector).
const helpers = `const all = s => [...document.querySelectorAll(s)], texts = s => all(s).map(e => e.textContent);`

func (b tab) text(expression string) string {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("{"+helpers+"String("+expression+")}"))
	must(b, err)
	return got
}

func (b tab) want(expression, want string) {
	b.Helper()
	if got := b.text(expression); got != want {
		b.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// centre returns where the mouse must be to point at an element.
func (b tab) centre(element string) (x, y float64) {
	b.Helper()
	_, err := fmt.Sscanf(b.text(`(e => { e.scrollIntoView({block: "nearest"}); const r = e.getBoundingClientRect();
		return [r.x + r.width/2, r.y + r.height/2] })(`+element+")"), "%f,%f", &x, &y)
	must(b, err)
	return x, y
}

func (b tab) click(element string, how ...chromedp.MouseOption) {
	b.Helper()
	x, y := b.centre(element)
	b.do(chromedp.MouseEvent("mouseMoved", x, y), chromedp.MouseClickXY(x, y, how...))
}

func first(selector string) string { return fmt.Sprintf("all(%q)[0]", selector) }

// labelled finds a view's last mark with a label.
func labelled(view, label string) string {
	return fmt.Sprintf("all('#%s .mark').findLast(e => e.textContent == %q)", view, label)
}

// selected lists the labels of a view's selected marks.
func selected(view string) string { return fmt.Sprintf("texts('#%s .selected text')", view) }

func (b tab) screenshot(name string) {
	if *screenshots != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		must(b, err)
		must(b, os.WriteFile(b.path[:len(b.path)-len(".html")]+name+".png", picture, 0o666))
	}
}
