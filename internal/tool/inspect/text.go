package inspect

import (
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"rtm.example/rtm/grid"
)

// WriteText prints all but the warnings, for a reader. The caller escapes it for a terminal.
func (s *Summary) WriteText(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "File\t%q\nFormat\t%s\n", s.File, s.encoding())
	fmt.Fprintf(w, "Holds\t%s\n", map[Kind]string{Shots: "shots", Velocity: "a velocity model", Volume: "an image, or a property of the rock", Traces: "traces with no geometry"}[s.Kind])
	fmt.Fprintf(w, "Traces\t%s, of %s samples", humanize.Comma(int64(s.Traces)), humanize.Comma(int64(s.Samples)))
	if s.Headers != nil && s.Dead > 0 {
		fmt.Fprintf(w, "; %s are dead, auxiliary or not selected", humanize.Comma(int64(s.Dead)))
	}
	fmt.Fprintf(w, "\nValues\t%.6g to %.6g\n", s.Min, s.Max)
	switch {
	case s.Kind == Shots:
		s.Survey.write(w, s.Interval)
	case s.Grid != nil:
		writeGrid(w, *s.Grid)
	case s.Headers != nil:
		fmt.Fprintf(w, "Interval\t%g\n", s.Interval)
	default:
		fmt.Fprintf(w, "Shape\t%s\n", strings.ReplaceAll(fmt.Sprint(s.Shape), " ", ", "))
	}
	if s.Headers != nil {
		s.write(w)
	}
	return w.Flush()
}

func (s *Summary) encoding() string {
	name := map[string]string{"segy": "SEG-Y", "su": "SU", "rsf": "RSF", "npy": "NumPy", "raw": "raw little-endian float32"}[s.Format]
	if s.Headers == nil {
		return name
	}
	samples, ok := map[int]string{1: "IBM floats", 5: "IEEE floats", 6: "IEEE doubles"}[s.SampleFormat]
	if !ok {
		samples = fmt.Sprintf("integers (format %d)", s.SampleFormat)
	}
	return fmt.Sprintf("%s, %s-endian, %s%s", name, s.ByteOrder, samples, map[bool]string{true: "; its feet are shown as metres"}[s.Feet])
}

func (s *Survey) write(w io.Writer, interval float64) {
	fmt.Fprintf(w, "Time\t%v s, every %g ms\n", s.Time, interval/1e3)
	fmt.Fprintf(w, "Shots\t%s, of %v traces; field records %s\n", humanize.Comma(int64(s.Shots)), s.Fold, numbers(s.Records))
	fmt.Fprintf(w, "Sources\t%s\nReceivers\t%s\nOffsets\t%v m\n", extent(s.Sources), extent(s.Receivers), s.Offset)
	if f := s.Spectrum; f != nil {
		fmt.Fprintf(w, "Spectrum\tpeak at %.1f Hz, within 20 dB from %.1f to %.1f Hz; nearest Ricker %.1f Hz\n", f.Peak, f.Low, f.High, f.Ricker)
	}
}

func writeGrid(w io.Writer, g grid.Grid) {
	fmt.Fprintf(w, "Grid\t%v\nExtent\t%s\n", g, extent(Bounds(g)))
	fmt.Fprintf(w, "Direction\tx runs %.2f° clockwise from map y\n", math.Mod(math.Atan2(g.Frame.X[0], g.Frame.X[1])*180/math.Pi+360, 360))
}

// Bounds returns the map x, map y and depth that a grid spans.
func Bounds(g grid.Grid) (bounds [3]Range) {
	e := g.Extent()
	for _, corner := range [...]grid.Point{{}, {e[grid.X], 0}, {0, e[grid.Y]}, e} {
		for a, v := range g.Frame.Map(corner) {
			bounds[a].Include(v)
		}
	}
	return bounds
}

func (h *Headers) write(w io.Writer) {
	if len(h.Fields) > 0 {
		fmt.Fprintln(w, "\nBytes\tField\tAs stored")
	}
	for _, f := range h.Fields {
		fmt.Fprintf(w, "%v\t%s\t%v\n", f.place(), f.Name, f.Range)
	}
	blank, gap := regexp.MustCompile(`^\s*(C\s*\d*)?$`), "\n"
	for _, line := range h.Text {
		if !blank.MatchString(line) {
			fmt.Fprintln(w, gap+line)
			gap = ""
		}
	}
}

func extent(r [3]Range) string { return fmt.Sprintf("x %v, y %v, z %v m", r[0], r[1], r[2]) }

// numbers writes rising numbers as data.shots takes them, and leaves out the middle of a long list.
func numbers(list []int) string {
	const most = 8
	var runs []string
	for i, start := 0, 0; i < len(list); i++ {
		if i+1 < len(list) && list[i+1] == list[i]+1 {
			continue
		}
		if runs = append(runs, fmt.Sprint(list[start])); i > start {
			runs[len(runs)-1] += fmt.Sprint("-", list[i])
		}
		start = i + 1
	}
	if len(runs) > most {
		runs = append(runs[:most-2], "…", runs[len(runs)-1])
	}
	return strings.Join(runs, ",")
}
