package report

import (
	"bytes"
	"fmt"
	"image/png"
	"os"
	"slices"

	"rtm.example/rtm/internal/sys/bounded"
	"rtm.example/rtm/internal/sys/host"
	"rtm.example/rtm/rtm/result"
)

// These limits keep a wrong file, such as a survey given in place of a report, from filling memory.
const (
	// maxReportBytes has room for the counters of a million shots on a million ranks.
	maxReportBytes  = 1 << 30
	maxPictureBytes = 64 << 20
	// maxPictureSide is in pixels.
	maxPictureSide = 8192
)

// readReport reads a run report, and checks that the page can draw it.
func readReport(path string) (*result.Report, error) {
	const advice = "name the file that output.report names, such as image.report.json"
	// ReadFile reports a file that is missing or too large.
	if info, err := os.Stat(path); err == nil && info.Size() <= maxReportBytes {
		const copies = 2 // Memory must hold both the text and the decoded report.
		if err := host.CheckAllocatable(copies * int(info.Size())); err != nil {
			return nil, fmt.Errorf("reading %s %w; use a larger machine, or %s", path, err, advice)
		}
	}
	text, err := bounded.ReadFile(path, maxReportBytes)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, advice)
	}
	r, err := result.ParseReport(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := checkDrawable(r); err != nil {
		return nil, fmt.Errorf("%s: the report is damaged: %w; use it as rtm wrote it", path, err)
	}
	return r, nil
}

// checkDrawable checks what the page's script relies on and [result.ParseReport] does not check:
// the ranks that findings name, and the position and edges of each subdomain.
func checkDrawable(r *result.Report) error {
	c := r.Counters
	axes := len(c.Extent)
	if len(c.Ranks) != r.Ranks || axes < 2 || axes > 3 {
		return fmt.Errorf("it has %d ranks, and counters for %d in %d dimensions", r.Ranks, len(c.Ranks), axes)
	}
	outOfRange := func(i int) bool { return i < 0 || i >= r.Ranks }
	for _, f := range r.Findings {
		if slices.ContainsFunc(f.Ranks, outOfRange) {
			return fmt.Errorf("a finding names a rank beyond the run's %d", r.Ranks)
		}
	}
	wrongLength := func(n int) bool { return n != 0 && n != axes }
	for i, rank := range c.Ranks {
		if wrongLength(len(rank.Piece)) || slices.ContainsFunc(rank.Piece, outOfRange) {
			return fmt.Errorf("rank %d has the piece %v", i, rank.Piece)
		}
	}
	tooFew := func(edges []float32) bool { return len(edges) < 2 }
	for _, s := range c.Shots {
		if wrongLength(len(s.Edges)) || slices.ContainsFunc(s.Edges, tooFew) {
			return fmt.Errorf("shot %d has the edges %v", s.Number, s.Edges)
		}
	}
	return nil
}

// readPNG returns the bytes of a file, having checked that they are a whole PNG of a modest size.
func readPNG(path string) ([]byte, error) {
	picture, err := bounded.ReadFile(path, maxPictureBytes)
	if err != nil {
		return nil, err
	}
	size, err := png.DecodeConfig(bytes.NewReader(picture))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if max(size.Width, size.Height) > maxPictureSide {
		return nil, fmt.Errorf("%s has %d × %d pixels, and a side may have at most %d",
			path, size.Width, size.Height, maxPictureSide)
	}
	if _, err := png.Decode(bytes.NewReader(picture)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return picture, nil
}
