package report

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/rtm/result"
)

// check holds a report to what the page takes for granted: every index in it leads somewhere.
func check(r *result.Report) error {
	stranger := func(rank int) bool { return rank < 0 || rank >= r.Ranks }
	for _, f := range r.Findings {
		if slices.ContainsFunc(f.Ranks, stranger) {
			return fmt.Errorf("a finding names a rank beyond the run's %d", r.Ranks)
		}
	}
	c := r.Counters
	if c == nil {
		return nil
	}
	axes := len(c.Extent)
	if len(c.Ranks) != r.Ranks || r.Ranks == 0 || axes < 2 || axes > 3 {
		return fmt.Errorf("it has %d ranks, and counters for %d in %d dimensions", r.Ranks, len(c.Ranks), axes)
	}
	groups := map[int]bool{}
	for i, rank := range c.Ranks {
		if groups[rank.Group] = true; stranger(rank.Group) {
			return fmt.Errorf("rank %d is of group %d", i, rank.Group)
		}
		if len(rank.Piece) != 0 && len(rank.Piece) != axes || slices.ContainsFunc(rank.Piece, stranger) {
			return fmt.Errorf("rank %d has the piece %v", i, rank.Piece)
		}
		if slices.ContainsFunc(rank.Neighbours, func(n result.Neighbour) bool { return stranger(n.Rank) }) {
			return fmt.Errorf("rank %d has a neighbour beyond the run's %d ranks", i, r.Ranks)
		}
	}
	for _, s := range c.Shots {
		if !groups[s.Group] {
			return fmt.Errorf("shot %d is of group %d, which has no ranks", s.Number, s.Group)
		}
		if len(s.Edges) != 0 && len(s.Edges) != axes || slices.ContainsFunc(s.Edges, func(e []float32) bool { return len(e) < 2 }) {
			return fmt.Errorf("shot %d has the edges %v", s.Number, s.Edges)
		}
	}
	return nil
}

// A File is a path, and what the user knows it as.
type File struct{ Name, Path string }

// CheckOutputs refuses an output that cannot be created, or that is another output, one of the run's files,
// or a file of the trace in traceDir. Outputs without a path are passed over.
func (r *Run) CheckOutputs(traceDir string, outputs ...File) error {
	taken := []File{{"the run report", r.Path}, {"the image", r.beside(r.Report.Image)}, {"the quick look", r.beside(r.Report.Picture)}}
	entries, _ := os.ReadDir(traceDir) // reading the trace explains a bad folder
	for _, e := range entries {
		if filepath.Ext(e.Name()) == filepath.Ext(trace.FileName(0)) {
			taken = append(taken, File{"a file of the trace", filepath.Join(traceDir, e.Name())})
		}
	}
	for _, out := range outputs {
		if out.Path == "" {
			continue
		}
		for _, other := range taken {
			if other.Path != "" && same(out.Path, other.Path) {
				return fmt.Errorf("%s: %s is also %s, and would be overwritten; choose another name", out.Name, out.Path, other.Name)
			}
		}
		if err := atomicfile.Check(out.Path); err != nil {
			return fmt.Errorf("%s: %w", out.Name, err)
		}
		// The report does not list the run's inputs, so only their names can tell them.
		if _, err := os.Stat(out.Path); err == nil && !slices.Contains([]string{".html", ".htm", ".json"}, strings.ToLower(filepath.Ext(out.Path))) {
			return fmt.Errorf("%s: %s exists, and is neither .html nor .json; remove it, or choose another name", out.Name, out.Path)
		}
		taken = append(taken, out)
	}
	return nil
}

// same reports whether two paths lead to one file, which need not exist yet.
func same(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	if errX == nil || errY == nil {
		return errX == nil && errY == nil && os.SameFile(x, y)
	}
	return filepath.Base(a) == filepath.Base(b) && (filepath.Dir(a) == filepath.Dir(b) || same(filepath.Dir(a), filepath.Dir(b)))
}
