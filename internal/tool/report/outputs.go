package report

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/internal/sys/atomicfile"
)

// A File is a path, with the name by which a message refers to it, such as "-out".
type File struct{ Name, Path string }

// CheckOutputs refuses an output that cannot be created, or that would replace another output, one
// of the run's files or a file of the trace in traceDir. It skips outputs that have no path.
func (r *Run) CheckOutputs(traceDir string, outputs ...File) error {
	protected := r.ownFiles(traceDir)
	for _, out := range outputs {
		if out.Path == "" {
			continue
		}
		if err := checkOutput(out.Path, protected); err != nil {
			return fmt.Errorf("%s: %w", out.Name, err)
		}
		protected = append(protected, out)
	}
	return nil
}

// ownFiles lists the files that the run wrote. A file that it did not write has an empty path.
func (r *Run) ownFiles(traceDir string) []File {
	files := []File{
		{"the run report", r.Path},
		{"the image", r.resolve(r.Report.Image)},
		{"the quick look", r.resolve(r.Report.Picture)},
	}
	entries, _ := os.ReadDir(traceDir) // AddTrace reports a folder that cannot be read.
	for _, e := range entries {
		if filepath.Ext(e.Name()) == filepath.Ext(trace.FileName(0)) {
			files = append(files, File{"a file of the trace", filepath.Join(traceDir, e.Name())})
		}
	}
	return files
}

func checkOutput(path string, protected []File) error {
	for _, other := range protected {
		if other.Path != "" && sameFile(path, other.Path) {
			return fmt.Errorf("%s is also %s, and would be overwritten; choose another name", path, other.Name)
		}
	}
	if err := atomicfile.Check(path); err != nil {
		return err
	}
	// The report does not list the run's inputs, so only an existing file's extension can show that
	// it is not one of them.
	replaceable := slices.Contains([]string{".html", ".htm", ".json"}, strings.ToLower(filepath.Ext(path)))
	if _, err := os.Stat(path); err == nil && !replaceable {
		return fmt.Errorf("%s exists, and is neither .html nor .json; remove it, or choose another name", path)
	}
	return nil
}

// sameFile reports whether two paths lead to one file, which need not exist yet.
func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	dirA, dirB := filepath.Dir(a), filepath.Dir(b)
	return filepath.Base(a) == filepath.Base(b) && (dirA == dirB || sameFile(dirA, dirB))
}
