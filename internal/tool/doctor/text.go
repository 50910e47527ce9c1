package doctor

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"rtm.example/rtm/internal/run/topology"
)

// WriteText writes the report for a person. Hosts that are alike share an entry.
func (r *Report) WriteText(w io.Writer) error {
	var b strings.Builder
	if r.MPI == nil {
		b.WriteString("MPI: none loaded, since no launcher started this process\n")
	} else {
		fmt.Fprintf(&b, "MPI: %s, %d ranks\n  %s\n  %s\n", r.MPI.Family, r.Ranks, r.MPI.Version, r.MPI.Path)
	}
	var kinds []string
	names := map[string][]string{}
	for _, h := range r.Hosts {
		kind := h.describe()
		if names[kind] = append(names[kind], h.Name); len(names[kind]) == 1 {
			kinds = append(kinds, kind)
		}
	}
	for _, kind := range kinds {
		fmt.Fprintf(&b, "\n%s\n%s", few(names[kind]), kind)
	}
	if r.Rounds > 0 {
		r.writeNetwork(&b)
	}
	if len(r.Problems) == 0 {
		b.WriteString("\nNo problems found.\n")
	}
	writeList(&b, "Problems", r.Problems)
	writeList(&b, "Suggestions", r.Suggestions)
	_, err := io.WriteString(w, b.String())
	return err
}

func (h Host) describe() string {
	var masks []string
	for _, rank := range h.Ranks {
		masks = append(masks, "["+ranges(rank.Cores)+"]")
	}
	text := fmt.Sprintf("  %s: %d cores, %d idle; %.0f GiB usable\n  ranks: %d, bound to cores %s\n",
		h.Processor, h.Cores, h.Idle, float64(h.Memory)/humanize.GiByte, len(h.Ranks), few(slices.Compact(masks)))
	for _, d := range h.Devices {
		text += fmt.Sprintf("  %s: %s, %s", d.API, d.Name, humanize.IBytes(uint64(d.Memory)))
		if !d.GPU {
			text += " (not a GPU)"
		}
		text += "\n"
	}
	for _, why := range h.NoDevices {
		text += "  " + why + "\n"
	}
	return text
}

func (r *Report) writeNetwork(b *strings.Builder) {
	fmt.Fprintf(b, "\nNetwork, inferred from %d routes in %d rounds\n", len(r.Routes), r.Rounds)
	for i, leaf := range r.Leaves {
		var names []string
		var best topology.Speed
		for _, h := range leaf.Hosts {
			names, best = append(names, h.Name), better(best, h.Speed)
		}
		fmt.Fprintf(b, "  leaf %d: %s\n", i+1, few(names))
		if len(names) > 1 && best.Bandwidth > 0 {
			fmt.Fprintf(b, "    within: %s, %.1f µs\n", rate(best.Bandwidth), best.Latency*1e6)
		}
		if leaf.Uplink.Bandwidth > 0 {
			fmt.Fprintf(b, "    uplink: %s, %.1f µs\n", rate(leaf.Uplink.Bandwidth), leaf.Uplink.Latency*1e6)
		}
	}
}

func writeList(b *strings.Builder, title string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(b, "\n%s\n  - %s\n", title, strings.Join(items, "\n  - "))
	}
}

func rate(bytesPerSecond float64) string { return humanize.SIWithDigits(8*bytesPerSecond, 1, "bit/s") }

// few joins the first names of a list, and counts the rest.
func few(names []string) string {
	const most = 16
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// ranges formats ascending numbers as "0-3, 8".
func ranges(numbers []int) string {
	var runs []string
	for first, last := 0, 0; last < len(numbers); last++ {
		if last+1 < len(numbers) && numbers[last+1] == numbers[last]+1 {
			continue
		}
		run := strconv.Itoa(numbers[first])
		if last > first {
			run += "-" + strconv.Itoa(numbers[last])
		}
		runs, first = append(runs, run), last+1
	}
	return few(runs)
}
