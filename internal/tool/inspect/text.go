package inspect

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/ranges"
)

// WriteText writes the summary as a table, without the warnings. The text can hold control
// characters from the file, so the caller must escape it for a terminal.
func (s *Summary) WriteText(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "File\t%q\n", s.File)
	fmt.Fprintf(w, "Format\t%s\n", s.describeFormat())
	fmt.Fprintf(w, "Holds\t%s\n", s.Kind.describe())
	fmt.Fprintf(w, "Traces\t%s, of %s samples", formatCount(s.Traces), formatCount(s.Samples))
	if s.Headers != nil && s.Dead > 0 {
		fmt.Fprintf(w, "; %s are dead, auxiliary or not selected", formatCount(s.Dead))
	}
	fmt.Fprintf(w, "\nValues\t%.6g to %.6g\n", s.Min, s.Max)
	switch {
	case s.Kind == Shots:
		writeSurvey(w, s.Survey, s.Interval)
	case s.Grid != nil:
		writeGrid(w, *s.Grid)
	case s.Headers != nil:
		fmt.Fprintf(w, "Interval\t%g\n", s.Interval)
	default:
		fmt.Fprintf(w, "Shape\t%s\n", strings.ReplaceAll(fmt.Sprint(s.Shape), " ", ", "))
	}
	if s.Headers != nil {
		writeFields(w, s.Fields)
		writeTextualHeader(w, s.Text)
	}
	return w.Flush()
}

func (k Kind) describe() string {
	switch k {
	case Shots:
		return "shots"
	case Velocity:
		return "a velocity model"
	case Volume:
		return "an image, or an earth property other than velocity"
	}
	return "traces with no geometry"
}

func (s *Summary) describeFormat() string {
	formats := map[string]string{
		"segy": "SEG-Y", "su": "SU", "rsf": "RSF", "npy": "NumPy", "raw": "raw little-endian float32",
	}
	if s.Headers == nil {
		return formats[s.Format]
	}
	floatFormats := map[int]string{1: "IBM floats", 5: "IEEE floats", 6: "IEEE doubles"}
	samples, ok := floatFormats[s.SampleFormat]
	if !ok {
		samples = fmt.Sprintf("integers (format %d)", s.SampleFormat)
	}
	text := fmt.Sprintf("%s, %s-endian, %s", formats[s.Format], s.ByteOrder, samples)
	if s.Polarity != "" && s.Kind == Shots {
		text += "; its polarity is reversed (bytes 3257-3258)"
	}
	if s.Feet {
		text += "; its feet are shown as metres"
	}
	return text
}

func writeSurvey(w io.Writer, s *Survey, intervalMicroseconds float64) {
	fmt.Fprintf(w, "Time\t%v s, every %g ms\n", s.Time, intervalMicroseconds/1e3)
	fmt.Fprintf(w, "Shots\t%s, of %v traces; field records %s\n",
		formatCount(s.Shots), s.Fold, formatRecords(s.Records))
	fmt.Fprintf(w, "Sources\t%s\n", formatExtent(s.Sources))
	fmt.Fprintf(w, "Receivers\t%s\n", formatExtent(s.Receivers))
	fmt.Fprintf(w, "Offsets\t%v m\n", s.Offset)
	if f := s.Spectrum; f != nil {
		fmt.Fprintf(w, "Spectrum\tpeak at %.1f Hz, within 20 dB from %.1f to %.1f Hz; nearest Ricker %.1f Hz\n",
			f.Peak, f.Low, f.High, f.Ricker)
	}
}

func writeGrid(w io.Writer, g grid.Grid) {
	azimuth := grid.Azimuth(g.Frame.X)
	fmt.Fprintf(w, "Grid\t%v\n", g)
	fmt.Fprintf(w, "Extent\t%s\n", formatExtent(mapBounds(g)))
	fmt.Fprintf(w, "Direction\tx runs %.2f° clockwise from map y\n", azimuth)
}

// mapBounds returns the ranges of map x, map y and depth that a grid spans.
func mapBounds(g grid.Grid) (bounds [3]Range) {
	e := g.Extent()
	for _, corner := range [...]grid.Point{{}, {e[grid.X], 0}, {0, e[grid.Y]}, e} {
		for axis, v := range g.Frame.Map(corner) {
			bounds[axis].Include(v)
		}
	}
	return bounds
}

func writeFields(w io.Writer, fields []Field) {
	if len(fields) > 0 {
		fmt.Fprintln(w, "\nBytes\tField\tAs stored")
	}
	for _, f := range fields {
		fmt.Fprintf(w, "%v\t%s\t%v\n", f.place(), f.Name, f.Range)
	}
}

// writeTextualHeader writes the lines that hold more than their label, such as "C12".
func writeTextualHeader(w io.Writer, lines []string) {
	blank := regexp.MustCompile(`^\s*(C\s*\d*)?$`)
	separator := "\n"
	for _, line := range lines {
		if !blank.MatchString(line) {
			fmt.Fprintln(w, separator+line)
			separator = ""
		}
	}
}

func formatCount(n int) string { return humanize.Comma(int64(n)) }

func formatExtent(r [3]Range) string { return fmt.Sprintf("x %v, y %v, z %v m", r[0], r[1], r[2]) }

// formatRecords writes ascending numbers in the syntax of data.shots, as in "1-4,12". It leaves out
// the middle of a long list.
func formatRecords(numbers []int) string {
	const maxRuns = 8
	runs := ranges.Format(numbers, "-")
	if len(runs) > maxRuns {
		runs = append(runs[:maxRuns-2], "…", runs[len(runs)-1])
	}
	return strings.Join(runs, ",")
}
