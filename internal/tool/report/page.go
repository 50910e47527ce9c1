package report

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"rtm.example/rtm/internal/perf/units"
	"rtm.example/rtm/rtm/result"
)

//go:embed page
var pageFiles embed.FS

// A page is the value that the templates are executed with. Text from the run's files reaches them
// only as plain strings, which html/template escapes.
type page struct {
	*Run
	Style  template.CSS
	Script template.JS
	// sets holds the ranks of each button that has been written so far.
	sets [][]int
}

// WriteHTML writes the page, as one file that needs no other.
func (r *Run) WriteHTML(w io.Writer) error {
	functions := template.FuncMap{
		"count":    formatCount,
		"plural":   plural,
		"duration": units.Duration,
		"size":     formatBytes,
		"energy":   formatEnergy,
		"shape":    formatShape,
		"rankList": formatRanks,
		"diagram":  newDiagram,
		"chain":    describeChain,
		"listOf":   func(rank int) []int { return []int{rank} },
	}
	t, err := template.New("page.html").Funcs(functions).ParseFS(pageFiles, "page/*.html")
	if err != nil {
		return err
	}
	return t.Execute(w, &page{
		Run:    r,
		Style:  template.CSS(concatenate("page/*.css")),
		Script: template.JS(concatenate("page/*.js")),
	})
}

// concatenate joins the embedded files that match a pattern, in the order of their names.
func concatenate(pattern string) string {
	var all strings.Builder
	names, _ := fs.Glob(pageFiles, pattern) // Reading embedded files cannot fail.
	for _, name := range names {
		text, _ := pageFiles.ReadFile(name)
		all.Write(text)
	}
	return all.String()
}

// Title returns the name of the report's file or, without one, of the trace's folder.
func (p *page) Title() string { return filepath.Base(cmp.Or(p.Path, p.Folder)) }

// Policy returns the Content-Security-Policy, which lets the page use no network and run no script
// but its own.
func (p *page) Policy() string {
	sum := sha256.Sum256([]byte(p.Script))
	return "default-src 'none'; img-src data:; style-src 'unsafe-inline'; " +
		"script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Picture returns the quick look as a data URL, or "" if there is none.
func (p *page) Picture() template.URL {
	if p.picture == nil {
		return ""
	}
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(p.picture))
}

// AddSet stores the ranks that a button selects, and returns their index in the script's data.
func (p *page) AddSet(ranks []int) int {
	p.sets = append(p.sets, append([]int{}, ranks...))
	return len(p.sets) - 1
}

// Share returns a time as a percentage of the whole run's time.
func (p *page) Share(seconds float64) string { return percentage(seconds, p.Report.Seconds) }

// Data returns the script's data. The template must call it after its last call of AddSet.
// The result is base64, which needs no escaping.
func (p *page) Data() (template.HTML, error) {
	text, err := newScriptData(&p.Report, p.Trace, p.sets).encode()
	return template.HTML(text), err
}

// MetricFor names the metric that holds the figure which a finding quotes.
func (p *page) MetricFor(f result.Finding) string {
	if f.Phase != "" {
		return f.Phase
	}
	// The reports of earlier releases name no phase. The longest that fits the kind is shown.
	candidates := map[string][]string{
		"slow-rank":      {"speed"},
		"slow-link":      {"link rate"},
		"oversized-shot": {"shot time"},
		"late-sender":    {"waiting caused"},
		"border-wait":    {"wait"},
		"few-shots":      {"idle"},
		"slow-replay":    {"replay"},
		"slow-views":     {"view"},
		"slow-input":     {result.StartPhase, "read"},
		"slow-output":    {"reduce", "save", result.FinishPhase},
	}[f.Kind]
	if len(candidates) == 0 {
		return "computing"
	}
	longest := map[string]float32{}
	for _, m := range phaseMetrics(&p.Report, nil) {
		longest[m.Name] = slices.Max(m.Ranks)
	}
	return slices.MaxFunc(candidates, func(a, b string) int { return cmp.Compare(longest[a], longest[b]) })
}
