package stem

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/bounded"
	"rtm.example/rtm/rtm/result"
)

// maxReportBytes is the size of the largest run report that rtm reads.
const maxReportBytes = 1 << 30

// FindReport returns the run report that describes an image or a file of modelled shots, if that
// lies beside it under a default name.
func FindReport(main string) (path string, found bool) {
	path, _, found = findReport(main)
	return path, found
}

// findReport is [FindReport], and also returns the files that the report names.
func findReport(main string) (path string, names reportNames, found bool) {
	for _, path := range []string{of(main) + reportSuffix, main + reportSuffix} {
		if names := readNames(path); names.main == filepath.Clean(main) {
			return path, names, true
		}
	}
	return "", reportNames{}, false
}

// reportNames holds the fields of a [result.Report] that name its files.
type reportNames struct {
	Image     string `json:"image"`
	Picture   string `json:"picture"`
	ShotsFile string `json:"shots_file"`
	// main is the path of the image or of the shots.
	main string
}

// readNames returns the files that a run report names. They are empty if it cannot be read.
func readNames(report string) (names reportNames) {
	if info, err := os.Stat(report); err != nil || !info.Mode().IsRegular() {
		return reportNames{}
	}
	text, err := bounded.ReadFile(report, maxReportBytes)
	if err != nil || json.Unmarshal(text, &names) != nil {
		return reportNames{}
	}
	if name := cmp.Or(names.Image, names.ShotsFile); name != "" {
		names.main = filepath.Join(filepath.Dir(report), name)
	}
	return names
}

// renamePicture changes the name that a report gives its picture, if that is from.
func renamePicture(path, from, to string) error {
	text, err := bounded.ReadFile(path, maxReportBytes)
	if err != nil {
		return err
	}
	report, err := result.ParseReport(text)
	if err != nil || report.Picture != from {
		return nil //nolint:nilerr // A report that this release cannot read is left as it is.
	}
	report.Picture = to
	if err := atomicfile.Write(path, report.Write); err != nil {
		return fmt.Errorf("noting that the picture is now %s: %w", to, err)
	}
	return nil
}
