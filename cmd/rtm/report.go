package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/run/stem"
	"rtm.example/rtm/internal/sys/atomicfile"
	page "rtm.example/rtm/internal/tool/report"
)

// reportOptions holds the flags of rtm report. An empty path means that the flag was not given.
type reportOptions struct {
	traceDir, pagePath, timelinePath string
	asJSON                           bool
}

func reportCommand(flags *flag.FlagSet, p *process) action {
	var o reportOptions
	flags.StringVar(&o.traceDir, "trace", "",
		"the `DIR` that the run's output.trace names, to find communication patterns and delays")
	flags.StringVar(&o.pagePath, "out", "",
		"write the page to `FILE` (default: beside the report, unless -json or -perfetto is given)")
	flags.StringVar(&o.timelinePath, "perfetto", "", "write the trace to `FILE`, as a timeline for Perfetto")
	asJSON := jsonFlag(flags)
	return func(_ context.Context, reports []string) error {
		o.asJSON = *asJSON
		if err := o.check(reports); err != nil {
			return engine.Refusal(err)
		}
		for i, path := range reports {
			if report, found := stem.FindReport(path); found { // The path is that of an image or of shots.
				reports[i] = report
			}
		}
		if o.pagePath == "" && o.timelinePath == "" && !o.asJSON {
			o.pagePath = o.defaultPagePath(reports)
		}
		run, err := o.open(reports)
		if err != nil {
			return engine.Refusal(err)
		}
		p.console.warn(run.Gaps...)
		if err := p.writeReportFiles(run, o); err != nil {
			return err
		}
		if o.asJSON {
			return printJSON(p.out, run.Summary())
		}
		return printFindings(p.out, run)
	}
}

// check refuses flags and arguments that do not go together.
func (o reportOptions) check(reports []string) error {
	if len(reports) > 1 || len(reports) == 0 && o.traceDir == "" {
		return errors.New("name one run report, as in `rtm report image.report.json`; " +
			"a trace's folder goes after -trace")
	}
	if o.timelinePath != "" && o.traceDir == "" {
		return errors.New("-perfetto needs a trace; set output.trace for the run, " +
			"and name that folder with -trace")
	}
	return nil
}

// defaultPagePath puts the page beside the run report or, without one, in the trace's folder.
func (o reportOptions) defaultPagePath(reports []string) string {
	if len(reports) == 0 {
		return filepath.Join(o.traceDir, "report.html")
	}
	return strings.TrimSuffix(reports[0], filepath.Ext(reports[0])) + ".html"
}

// open reads the run report and the trace, either of which may be absent. It checks the paths of
// the outputs in between, since analysing a trace can take long.
func (o reportOptions) open(reports []string) (run *page.Run, err error) {
	run = new(page.Run)
	if len(reports) == 1 {
		run, err = page.Open(reports[0])
		if err != nil {
			return nil, err
		}
	}
	outputs := []page.File{{Name: "-out", Path: o.pagePath}, {Name: "-perfetto", Path: o.timelinePath}}
	if err := run.CheckOutputs(o.traceDir, outputs...); err != nil {
		return nil, err
	}
	if o.traceDir != "" {
		if err := run.AddTrace(o.traceDir); err != nil {
			return nil, err
		}
	}
	return run, nil
}

// writeReportFiles writes the page and the timeline, each if it has a path.
func (p *process) writeReportFiles(run *page.Run, o reportOptions) error {
	if p.rank > 0 {
		return nil
	}
	outputs := atomicfile.NewBatch(p.replaceOptions(run.Sources()...))
	defer outputs.Close()
	if o.pagePath != "" {
		if err := outputs.Write(o.pagePath, run.WriteHTML); err != nil {
			return err
		}
	}
	if o.timelinePath != "" {
		if err := outputs.Write(o.timelinePath, run.Events.Perfetto); err != nil {
			return err
		}
	}
	if err := outputs.Commit(nil); err != nil {
		return err
	}
	for _, path := range []string{o.pagePath, o.timelinePath} {
		if path != "" {
			p.console.log("wrote " + path)
		}
	}
	return nil
}

func printFindings(w io.Writer, run *page.Run) error {
	var text strings.Builder
	for i, f := range run.Findings {
		fmt.Fprintf(&text, "%d. %s.\n   Cure: %s\n", i+1, f.Text, f.Cure)
	}
	if len(run.Findings) == 0 && run.Report.Counters != nil {
		text.WriteString("No findings.\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}
