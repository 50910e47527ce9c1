package config

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"
)

// Output is the [output] table: what the run writes. Its methods supply the paths that are left empty.
type Output struct {
	// Image is the path of the image, whose extension chooses its format.
	Image string `toml:"image"`
	// Report is the path of the run report.
	Report string `toml:"report"`
	// Work is the folder of the restart state.
	Work string `toml:"work"`
	// Stack is the name that Work gets once the run succeeds. Nil means the default, and "" keeps no
	// stack.
	Stack *string `toml:"stack"`
	// SaveEvery is the time between saves of the restart state. Zero saves after every shot.
	SaveEvery time.Duration `toml:"save_every"`
	// Shots is the file to which modelled shots are written.
	Shots string `toml:"shots"`
	// Spacing is the image's spacing by axis. An empty list takes a stated Propagation.Spacing, or else
	// at most a quarter of the shortest wavelength.
	Spacing []float64 `toml:"spacing"`
	// ShotImages is a folder for the unfiltered image of each shot.
	ShotImages string `toml:"shot_images"`
	// Snapshots lists the times at which the wavefields of each shot are written.
	Snapshots []float64 `toml:"snapshots"`

	// ShotsByteOrder is "big", "little", or "auto", which is big.
	ShotsByteOrder string `toml:"shots_byte_order"`
	// Trace is a folder in which each rank records its messages and phases. If it is empty, they are
	// not recorded.
	Trace string `toml:"trace"`

	// Backups says how many replaced results are kept.
	Backups Backups `toml:"backups"`
}

// Backups says how many numbered backups of each replaced result are kept: at most Count if Limited
// is set, and otherwise all of them.
type Backups struct {
	Limited bool
	Count   int
}

// ReportPath returns where a migration's report goes. By default that is image.report.json for image.sgy.
func (o Output) ReportPath() string { return cmp.Or(o.Report, withExtension(o.Image, ".report.json")) }

// ShotsReportPath returns where a modelling run's report goes. By default that is shots.report.json
// for shots.sgy.
func (o Output) ShotsReportPath() string {
	return cmp.Or(o.Report, withExtension(o.Shots, ".report.json"))
}

// WorkPath returns the folder of the restart state. By default that is image.work for image.sgy.
func (o Output) WorkPath() string { return cmp.Or(o.Work, withExtension(o.Image, ".work")) }

// ShotsWorkPath returns the folder in which modelling saves its finished shots, which is
// shots.sgy.work for shots.sgy. It ignores Work, because the saved shots become the output file by a
// rename, and so must be on the same file system.
func (o Output) ShotsWorkPath() string { return o.Shots + ".work" }

// StackPath returns where the unfiltered stack is kept, or "" if it is not. By default that is
// image.stack for image.sgy.
func (o Output) StackPath() string {
	if o.Stack != nil {
		return *o.Stack
	}
	return withExtension(o.Image, ".stack")
}

// PicturePath returns where the image's picture goes, which is image.png for image.sgy.
func (o Output) PicturePath() string { return withExtension(o.Image, ".png") }

// SnapshotPath returns the folder of the wavefield snapshots, which is image.snapshots for image.sgy.
// It returns "" if none are wanted.
func (o Output) SnapshotPath() string {
	if len(o.Snapshots) == 0 {
		return ""
	}
	return withExtension(o.Image, ".snapshots")
}

// withExtension replaces the extension of a path.
func withExtension(path, extension string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + extension
}

const (
	allowedImage   = `a file's path, such as "image.sgy"`
	allowedBackups = `"all", or a whole number of 0 or more`
)

func (o Output) check() error {
	return cmp.Or(
		want(o.Image != "", "output.image", o.Image, allowedImage),
		want(o.Backups.Count >= 0, "output.backups", o.Backups.Count, allowedBackups),
		want(o.SaveEvery >= 0, "output.save_every", o.SaveEvery, `"0s" or longer`),
		want(every(o.Spacing, positive), "output.spacing", o.Spacing, "metres above 0"),
		want(every(o.Snapshots, finite), "output.snapshots", o.Snapshots,
			"a list of times in seconds, such as [0.5, 1]"),
		oneOf("output.shots_byte_order", o.ShotsByteOrder, "auto", "big", "little"),
	)
}
