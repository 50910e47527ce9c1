package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"strings"

	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/sys/atomicfile"
	page "rtm.example/rtm/internal/tool/report"
)

func explain(flags *flag.FlagSet, p *process) action {
	traceDir := flags.String("trace", "", "the `DIR` that the run's output.trace names, for patterns and delays")
	out := flags.String("out", "", "write the page to `FILE` (default: beside the report, unless -json or -perfetto is given)")
	timeline := flags.String("perfetto", "", "write the trace to `FILE`, as a timeline for Perfetto")
	asJSON := jsonFlag(flags)
	open := func(paths []string) (_ *page.Run, err error) {
		if len(paths) > 1 || len(paths) == 0 && *traceDir == "" {
			return nil, errors.New("name one run report, as in `rtm report image.report.json`; a trace's folder goes after -trace")
		}
		if *timeline != "" && *traceDir == "" {
			return nil, errors.New("-perfetto needs a trace; set output.trace for the run, and name that folder with -trace")
		}
		run, beside := new(page.Run), filepath.Join(*traceDir, "report.html")
		if len(paths) == 1 {
			run, err = page.Open(paths[0])
			beside = strings.TrimSuffix(paths[0], filepath.Ext(paths[0])) + ".html"
		}
		if *out == "" && *timeline == "" && !*asJSON {
			*out = beside
		}
		if err == nil {
			err = run.CheckOutputs(*traceDir, page.File{Name: "-out", Path: *out}, page.File{Name: "-perfetto", Path: *timeline})
		}
		if err == nil && *traceDir != "" {
			err = run.AddTrace(*traceDir)
		}
		return run, err
	}
	return func(_ context.Context, paths []string) error {
		run, err := open(paths)
		if err != nil {
			return engine.Refusal(err)
		}
		for _, gap := range run.Gaps {
			p.console.log("warning: " + gap)
		}
		if err := p.writeExplanation(run, *out, *timeline); err != nil {
			return err
		}
		if *asJSON {
			return printJSON(p.out, run.Summary())
		}
		var text strings.Builder
		for i, f := range run.Findings {
			fmt.Fprintf(&text, "%d. %s\n   Cure: %s\n", i+1, f.Text, f.Cure)
		}
		if len(run.Findings) == 0 && run.Report.Counters != nil {
			text.WriteString("No findings.\n")
		}
		_, err = fmt.Fprint(p.out, text.String())
		return err
	}
}

// writeExplanation writes the page and the timeline, each if it has a path.
func (p *process) writeExplanation(run *page.Run, out, timeline string) error {
	if p.rank > 0 {
		return nil
	}
	outputs := atomicfile.NewBatch(p.replacing(run.Sources()...))
	defer outputs.Close()
	if out != "" {
		if err := outputs.Write(out, run.WriteHTML); err != nil {
			return err
		}
	}
	if timeline != "" {
		if err := outputs.Write(timeline, run.Events.Perfetto); err != nil {
			return err
		}
	}
	if err := outputs.Commit(nil); err != nil {
		return err
	}
	for _, path := range []string{out, timeline} {
		if path != "" {
			p.console.log("wrote " + path)
		}
	}
	return nil
}
