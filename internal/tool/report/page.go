package report

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"rtm.example/rtm/rtm/result"
)

//go:embed page
var files embed.FS

// A page is what the templates see. All that users wrote reaches it as plain strings, which html/template escapes.
type page struct {
	*Run
	Style  template.CSS
	Script template.JS
	sets   [][]int
}

// WriteHTML writes the page, as one file that needs no other.
func (r *Run) WriteHTML(w io.Writer) error {
	t, err := template.New("page.html").Funcs(template.FuncMap{
		"count": count, "plural": plural, "duration": duration, "size": size, "energy": energy, "rankList": rankList, "draw": draw,
		"metricFor": metricFor, "one": func(rank int) []int { return []int{rank} },
		"product": func(n []int) string { return strings.ReplaceAll(strings.Trim(fmt.Sprint(n), "[]"), " ", " × ") },
	}).ParseFS(files, "page/*.html")
	if err != nil {
		return err
	}
	return t.Execute(w, &page{Run: r, Style: template.CSS(joined("page/*.css")), Script: template.JS(joined("page/*.js")), sets: [][]int{}})
}

func joined(pattern string) string {
	var all strings.Builder
	names, _ := fs.Glob(files, pattern) // embedded files cannot fail
	for _, name := range names {
		text, _ := files.ReadFile(name)
		all.Write(text)
	}
	return all.String()
}

// Title names the report, or else the trace.
func (p *page) Title() string { return filepath.Base(cmp.Or(p.Path, p.Folder)) }

// Policy forbids the page the network, and any script but its own.
func (p *page) Policy() string {
	sum := sha256.Sum256([]byte(p.Script))
	return "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Picture returns the quick look, or "".
func (p *page) Picture() template.URL {
	if p.picture == nil {
		return ""
	}
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(p.picture))
}

// Set returns the number by which a button names its ranks to the script.
func (p *page) Set(ranks []int) int {
	p.sets = append(p.sets, append([]int{}, ranks...))
	return len(p.sets) - 1
}

// Share returns a time as a percentage of the run's.
func (p *page) Share(seconds float64) string {
	return fmt.Sprintf("%.0f%%", 100*seconds/max(p.Report.Seconds, seconds, 1e-9))
}

// Patterns returns the costliest patterns: as many as anyone reads.
func (p *page) Patterns() []result.Pattern { return p.Trace.Patterns[:min(len(p.Trace.Patterns), 24)] }

// Delays returns the costliest delays.
func (p *page) Delays() []result.Delay { return p.Trace.Delays[:min(len(p.Trace.Delays), 8)] }

// Data must follow the last call of Set. It is base64, which is safe as it stands.
func (p *page) Data() (template.HTML, error) {
	d := newData(p.Report.Counters, p.Trace)
	d.Sets = p.sets
	text, err := d.packed()
	return template.HTML(text), err
}

// metricFor names the metric that shows a kind of finding best.
func metricFor(kind string) string {
	return cmp.Or(map[string]string{
		"slow-rank": "speed", "uneven-split": "cells", "slow-link": "link rate", "border-wait": "wait", "few-shots": "idle",
		"oversized-shot": "shot time", "slow-input": "read", "slow-output": "save", "slow-replay": "replay", "late-sender": "waiting caused",
		"slow-views": "view",
	}[kind], "computing")
}
