// Package report turns a run's report, and its trace if there is one, into a page that explains where the time went.
package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"time"

	"rtm.example/rtm/internal/perf/findings"
	"rtm.example/rtm/internal/perf/pattern"
	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/internal/sys/bounded"
	"rtm.example/rtm/internal/sys/host"
	"rtm.example/rtm/rtm/result"
)

// A Run is what is known of a run. The zero Run has no report, as after a kill, and can still take a trace.
type Run struct {
	Path     string // of the report, or ""
	Report   result.Report
	Findings []result.Finding // costliest first
	Gaps     []string         // what could not be read, as sentences

	Folder string        // of the trace
	Events *trace.Trace  // nil without a trace
	Trace  *result.Trace // and what was found in them

	picture []byte // a PNG, or nil
}

// Limits of a run's files.
const (
	largestReport  = 1 << 30 // bytes: room for the counters of a million shots on a million ranks
	largestPicture = 64 << 20
	longestSide    = 8192 // pixels of the picture
)

const nameReport = "name the file that output.report names, such as image.report.json"

// Open reads a run report, and the quick look that it names.
func Open(path string) (*Run, error) {
	if info, err := os.Stat(path); err == nil && info.Size() <= largestReport { // reading explains the other cases
		const copies = 2 // the text, and what it decodes to
		if err := host.CheckAllocatable(copies * int(info.Size())); err != nil {
			return nil, fmt.Errorf("reading %s %w; use a larger machine, or %s", path, err, nameReport)
		}
	}
	text, err := bounded.ReadFile(path, largestReport)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, nameReport)
	}
	r := &Run{Path: path}
	if err := decode(text, &r.Report); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r.Findings = append([]result.Finding{}, r.Report.Findings...)
	if r.Report.Counters == nil {
		r.Gaps = append(r.Gaps, "The report has no counters, so nothing is known of single ranks.")
	}
	if r.Report.Picture != "" {
		if r.picture, err = readPNG(r.beside(r.Report.Picture)); err != nil {
			r.Gaps = append(r.Gaps, fmt.Sprintf("The image is left out: %v.", err))
		}
	}
	return r, nil
}

// AddTrace analyses the run's trace, and finds the causes anew with its help.
func (r *Run) AddTrace(dir string) (err error) {
	if r.Events, err = trace.Read(dir); err != nil {
		return err
	}
	if r.Path == "" {
		r.Gaps = append(r.Gaps, "Without the run report there are no findings or counters, only what the trace shows.")
	} else if ranks := len(r.Events.Ranks); ranks != r.Report.Ranks || !r.Events.Run.Equal(r.Report.Traced) {
		return fmt.Errorf("%s is the trace of another run than %s, begun at %s on %s; name the folder that this run's output.trace names, "+
			"or leave out the report to see the trace alone", dir, r.Path, r.Events.Run.Format(time.RFC3339), plural(ranks, "rank"))
	}
	r.Folder, r.Trace = dir, pattern.Analyse(r.Events)
	if names := r.Trace.Missing; len(names) > 0 {
		r.Gaps = append(r.Gaps, "Missing from the trace, and left out of the patterns: "+abridged(names)+".")
	}
	if names := r.Trace.Cut; len(names) > 0 {
		r.Gaps = append(r.Gaps, "Cut short in the trace, and read up to the last whole record: "+abridged(names)+".")
	}
	r.Findings = findings.Find(&r.Report, r.Trace)
	return nil
}

// Summary returns what rtm report -json prints.
func (r *Run) Summary() result.Explanation {
	e := result.Explanation{Version: result.Version, Findings: r.Findings, Patterns: []result.Pattern{}}
	if t := r.Trace; t != nil {
		e.Patterns, e.Delays, e.Missing, e.Cut = append(e.Patterns, t.Patterns...), t.Delays, t.Missing, t.Cut
	}
	return e
}

// Sources returns the files whose contents the run's page shows. The picture stands for the image too.
func (r *Run) Sources() []string {
	paths := []string{r.Path, r.beside(r.Report.Image), r.beside(r.Report.Picture)}
	if r.Events != nil {
		for _, name := range trace.Files(r.Folder) {
			paths = append(paths, filepath.Join(r.Folder, name))
		}
	}
	return paths
}

// beside resolves a path that the report gives.
func (r *Run) beside(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(r.Path), path)
}

func readPNG(path string) ([]byte, error) {
	picture, err := bounded.ReadFile(path, largestPicture)
	if err != nil {
		return nil, err
	}
	size, err := png.DecodeConfig(bytes.NewReader(picture))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if max(size.Width, size.Height) > longestSide {
		return nil, fmt.Errorf("%s has %d × %d pixels, and a side may have at most %d", path, size.Width, size.Height, longestSide)
	}
	if _, err := png.Decode(bytes.NewReader(picture)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return picture, nil
}

// decode looks at the version first, since another version's fields may not fit ours.
func decode(text []byte, r *result.Report) error {
	if err := bounded.CheckJSON(text); err != nil {
		return fmt.Errorf("this is not a whole run report (%w); %s", err, nameReport)
	}
	var head struct {
		Version  *int            `json:"version"`
		Migrated json.RawMessage `json:"shots_migrated"`
	}
	switch err := json.Unmarshal(text, &head); {
	case err != nil:
		return fmt.Errorf("this is not a whole run report (%w); %s", err, nameReport)
	case head.Version != nil && *head.Version != result.Version:
		return fmt.Errorf("its format version is %d, and this rtm reads version %d; use the rtm that wrote it", *head.Version, result.Version)
	case head.Version == nil || head.Migrated == nil:
		return fmt.Errorf("this is JSON, but not a run report; %s", nameReport)
	}
	err := json.Unmarshal(text, r)
	if err == nil {
		err = check(r)
	}
	if err != nil {
		return fmt.Errorf("the report is damaged: %w; use it as rtm wrote it", err)
	}
	return nil
}
