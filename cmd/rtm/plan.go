package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/rtm/config"
	"rtm.example/rtm/rtm/result"
)

func jsonFlag(flags *flag.FlagSet) *bool { return flags.Bool("json", false, "print JSON") }

func printJSON(w io.Writer, v any) error {
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	return e.Encode(v)
}

func planFor(ctx context.Context, p *process, load func(context.Context) (config.Config, error), ranks int, discard bool, d engine.Drawing) (*result.Plan, error) {
	const most = 1 << 20
	c, err := load(ctx)
	if err != nil {
		return nil, err
	}
	if ranks < 0 || ranks > most {
		return nil, engine.Refusal(fmt.Errorf("-ranks %d must be from 1 to %d", ranks, most))
	}
	if err := checkPlot(d.Path, d.Shot != nil); err != nil {
		return nil, engine.Refusal(err)
	}
	return engine.PlanAndDraw(ctx, c, ranks, engine.Options{World: p.world, Log: p.console.log, DiscardState: discard}, d)
}

func plan(flags *flag.FlagSet, p *process) action {
	load, asJSON, discard := configured(flags, p), jsonFlag(flags), discardFlag(flags)
	ranks := flags.Int("ranks", 0, "plan for `N` ranks on hosts like this one, with a rank for each GPU or else for each host")
	var shot *int
	plot := plotFlags(flags, "the survey over the model, and one shot with its predicted direct wave,", &shot)
	return func(ctx context.Context, _ []string) error {
		planned, err := planFor(ctx, p, load, *ranks, *discard, engine.Drawing{Path: *plot, Shot: shot})
		if err != nil || p.rank > 0 {
			return err
		}
		p.warn(planned.Warnings)
		if *asJSON {
			return printJSON(p.out, planned)
		}
		return printPlan(p.out, planned)
	}
}

func printPlan(out io.Writer, p *result.Plan) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "Physics\t%s%s\n", p.Physics, map[bool]string{true: ", under a free surface"}[p.FreeSurface])
	fmt.Fprintf(w, "Grid\t%s cells of %s m, order %d\n", product("%d", p.Shape), product("%.5g", p.Spacing), p.Order)
	fmt.Fprintf(w, "Band\tto %g Hz, at %.1f points per wavelength\n", p.MaxFrequency, p.PointsPerWavelength)
	fmt.Fprintf(w, "Time step\t%.4g ms, %d steps\n", 1e3*p.TimeStep, p.Steps)
	traces := humanize.Comma(int64(p.Traces))
	if p.TracesEstimated {
		traces = "about " + traces
	}
	fmt.Fprintf(w, "Shots\t%s, with %s traces; %d already saved\n", humanize.Comma(int64(p.Shots)), traces, p.ShotsResumed)
	if p.ShotsOutOfReach > 0 {
		fmt.Fprintf(w, "\t%s more are out of reach of imaging.window\n", humanize.Comma(int64(p.ShotsOutOfReach)))
	}
	if g := p.Gathers; g != nil {
		fmt.Fprintf(w, "Gathers\t%s by %s, of %d traces each; %s\n", humanize.Comma(int64(g.Count)), g.Kind, g.Traces, size(g.Bytes))
	}
	fmt.Fprintf(w, "Device\t%s: %s; threads per rank: %d\n", p.Device, p.DeviceName, p.Threads)
	fmt.Fprintf(w, "Ranks\t%d; shot groups: %d, of %d each, cut %s\n", p.Ranks, p.Ranks/p.RanksPerShot, p.RanksPerShot, product("%d", p.Cuts))
	if b := p.Bottleneck; b != nil {
		fmt.Fprintf(w, "Groups\t%s\n", abridged(p.Groups))
		fmt.Fprintf(w, "Bottleneck\t%s, %.3g Gb/s, from rank %d on %s to rank %d on %s; %.3g ms per exchange\n",
			b.Kind, b.Gbps, b.Ranks[0], b.Hosts[0], b.Ranks[1], b.Hosts[1], 1e3*b.ExchangeSeconds)
	}
	fmt.Fprintf(w, "Memory\t%s per rank\n", size(p.MemoryBytes))
	fmt.Fprintf(w, "Time\tabout %v, from nominal speeds\n\n", rounded(p.Seconds))
	fmt.Fprintln(w, "Wavefield\tmemory\tGPU memory\tdisk\tlargest shot\t")
	for _, o := range p.Wavefields {
		name, verdict := o.Name, ""
		if o.SnapshotBits > 0 {
			name += fmt.Sprintf(", %d-bit", o.SnapshotBits)
		}
		if o.Name == p.Wavefield && o.SnapshotBits == p.SnapshotBits {
			verdict = "chosen"
		} else if !o.Fits {
			verdict = "does not fit"
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%v\t%s\n", name, size(o.MemoryBytes), size(o.DeviceMemoryBytes), size(o.DiskBytes), rounded(o.Seconds), verdict)
	}
	return w.Flush()
}

func size(bytes int) string {
	if bytes == 0 {
		return "-"
	}
	return humanize.IBytes(uint64(bytes))
}

func product[T any](format string, values []T) string {
	words := make([]string, len(values))
	for i, v := range values {
		words[i] = fmt.Sprintf(format, v)
	}
	return strings.Join(words, " × ")
}

// abridged lists the ranks of the first groups.
func abridged(groups [][]int) string {
	const most = 70
	text := strings.TrimSuffix(strings.TrimPrefix(fmt.Sprint(groups[:min(len(groups), most)]), "["), "]")
	if len(text) > most {
		text = text[:strings.LastIndex(text[:most], " ")] + " … (-json lists them all)"
	}
	return text
}
