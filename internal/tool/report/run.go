// Package report turns a run's report, and its trace if there is one, into an HTML page that shows
// where the time went. It implements rtm report. A trace here is the record of the run's messages
// and phases that output.trace asks for, not a seismic trace.
//
// The page is one self-contained file. The templates in the folder page write its text, and the
// scripts there draw its interactive views from the data that data.go embeds.
package report

import (
	"fmt"
	"path/filepath"
	"time"

	"rtm.example/rtm/internal/perf/findings"
	"rtm.example/rtm/internal/perf/pattern"
	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/rtm/result"
)

// A Run holds what is known about one run. The zero Run has no report, as when the run was killed,
// and can still take a trace.
type Run struct {
	// Path names the file that Report was read from. It is empty if there is no report.
	Path   string
	Report result.Report
	// Findings lists the causes of lost time, the costliest first.
	Findings []result.Finding
	// Gaps holds a sentence about each input that is missing or could not be read.
	Gaps []string

	// Folder names the trace's folder, Events is the trace, and Trace is the analysis of it.
	// All three are zero without a trace.
	Folder string
	Events *trace.Trace
	Trace  *result.Trace

	// picture is the quick look, a PNG of the migrated image. It may be nil.
	picture []byte
}

// Open reads a run report, and the quick look that it names.
func Open(path string) (*Run, error) {
	report, err := readReport(path)
	if err != nil {
		return nil, err
	}
	r := &Run{Path: path, Report: *report, Findings: append([]result.Finding{}, report.Findings...)}
	if report.Picture != "" {
		r.picture, err = readPNG(r.resolve(report.Picture))
		if err != nil {
			r.addGap("The image is left out: %v.", err)
		}
	}
	return r, nil
}

// AddTrace reads and analyses the trace in dir, and derives the findings again with its help.
func (r *Run) AddTrace(dir string) error {
	events, err := trace.Read(dir)
	if err != nil {
		return err
	}
	ranks := len(events.Ranks)
	switch {
	case r.Path == "":
		r.addGap("Without the run report there are no findings or counters, only what the trace shows.")
	case ranks != r.Report.Ranks || !events.Run.Equal(r.Report.Traced):
		return fmt.Errorf("%s is the trace of another run than %s, begun at %s on %s; name the folder "+
			"that this run's output.trace names, or leave out the report to see the trace alone",
			dir, r.Path, events.Run.Format(time.RFC3339), plural(ranks, "rank"))
	}
	r.Folder = dir
	r.Events = events
	r.Trace = pattern.Analyse(events)
	for i, p := range r.Trace.Patterns {
		r.Trace.Patterns[i].Name = patternName(p.Tags)
	}
	if names := r.Trace.Missing; len(names) > 0 {
		r.addGap("Missing from the trace, and left out of the patterns: %s.", formatList(names))
	}
	if names := r.Trace.Cut; len(names) > 0 {
		r.addGap("Cut short in the trace, and read up to the last whole record: %s.", formatList(names))
	}
	r.Findings = findings.Find(&r.Report, r.Trace)
	return nil
}

func (r *Run) addGap(format string, args ...any) {
	r.Gaps = append(r.Gaps, fmt.Sprintf(format, args...))
}

// Summary returns what rtm report -json prints.
func (r *Run) Summary() result.Explanation {
	e := result.Explanation{Version: result.Version, Findings: r.Findings, Patterns: []result.Pattern{}}
	if t := r.Trace; t != nil {
		e.Patterns = append(e.Patterns, t.Patterns...)
		e.Delays = t.Delays
		e.Missing = t.Missing
		e.Cut = t.Cut
	}
	return e
}

// Sources returns the files whose contents the page shows, so that the page can be made as private
// as they are. The image is among them because the quick look shows it.
func (r *Run) Sources() []string {
	paths := []string{r.Path, r.resolve(r.Report.Image), r.resolve(r.Report.Picture)}
	if r.Events != nil {
		for _, name := range trace.Files(r.Folder) {
			paths = append(paths, filepath.Join(r.Folder, name))
		}
	}
	return paths
}

// resolve interprets a path in the report, where a relative one starts at the report's folder.
func (r *Run) resolve(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(r.Path), path)
}
