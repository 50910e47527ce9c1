package doctor

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"rtm.example/rtm/internal/run/topology"
	"rtm.example/rtm/internal/sys/ranges"
)

// WriteText writes the report as plain text.
func (r *Report) WriteText(w io.Writer) error {
	var b strings.Builder
	if r.MPI == nil {
		b.WriteString("MPI: none loaded, since no launcher started this process\n")
	} else {
		fmt.Fprintf(&b, "MPI: %s, %d ranks\n  %s\n  %s\n", r.MPI.Family, r.Ranks, r.MPI.Version, r.MPI.Path)
	}
	r.writeHosts(&b)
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

// writeHosts describes the hosts. Those with the same description share one entry.
func (r *Report) writeHosts(b *strings.Builder) {
	var descriptions []string
	names := map[string][]string{}
	for _, h := range r.Hosts {
		description := h.describe()
		if names[description] == nil {
			descriptions = append(descriptions, description)
		}
		names[description] = append(names[description], h.Name)
	}
	for _, description := range descriptions {
		fmt.Fprintf(b, "\n%s\n%s", formatList(names[description]), description)
	}
}

// describe returns indented lines about the host's hardware and ranks, without its name.
func (h Host) describe() string {
	var masks []string
	for _, rank := range h.Ranks {
		masks = append(masks, "["+formatRanges(rank.Cores)+"]")
	}
	var b strings.Builder
	fmt.Fprintf(&b, "  %s: %d cores, %d idle; %.0f GiB usable\n",
		h.Processor, h.Cores, h.Idle, float64(h.Memory)/humanize.GiByte)
	fmt.Fprintf(&b, "  ranks: %d, bound to cores %s\n", len(h.Ranks), formatList(slices.Compact(masks)))
	for _, d := range h.Devices {
		fmt.Fprintf(&b, "  %s: %s, %s", d.API, d.Name, humanize.IBytes(uint64(d.Memory)))
		if !d.GPU {
			b.WriteString(" (not a GPU)")
		}
		b.WriteString("\n")
	}
	for _, reason := range h.NoDevices {
		fmt.Fprintf(&b, "  %s\n", reason)
	}
	return b.String()
}

func (r *Report) writeNetwork(b *strings.Builder) {
	fmt.Fprintf(b, "\nNetwork, inferred from %d routes in %d rounds\n", len(r.Routes), r.Rounds)
	for i, leaf := range r.Leaves {
		var names []string
		var best topology.Speed
		for _, h := range leaf.Hosts {
			names = append(names, h.Name)
			best = bestOf(best, h.Speed)
		}
		fmt.Fprintf(b, "  leaf %d: %s\n", i+1, formatList(names))
		if len(names) > 1 && best.Bandwidth > 0 {
			fmt.Fprintf(b, "    within: %s\n", formatSpeed(best))
		}
		if leaf.Uplink.Bandwidth > 0 {
			fmt.Fprintf(b, "    uplink: %s\n", formatSpeed(leaf.Uplink))
		}
	}
}

func writeList(b *strings.Builder, title string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(b, "\n%s\n  - %s\n", title, strings.Join(items, "\n  - "))
	}
}

func formatSpeed(s topology.Speed) string {
	return fmt.Sprintf("%s, %.1f µs", formatBandwidth(s.Bandwidth), s.Latency*1e6)
}

func formatBandwidth(bytesPerSecond float64) string {
	return humanize.SIWithDigits(8*bytesPerSecond, 1, "bit/s")
}

// formatList joins the first items of a list with commas, and counts the rest.
func formatList(items []string) string {
	const shown = 16
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

// formatRanges formats ascending numbers as in "0-3, 8".
func formatRanges(numbers []int) string {
	return formatList(ranges.Format(numbers, "-"))
}
