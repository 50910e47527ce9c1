package config

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"
)

// Output is what the run writes. Its methods supply the names left empty.
type Output struct {
	Image      string        `toml:"image"` // format by extension
	Report     string        `toml:"report"`
	Work       string        `toml:"work"`        // folder of restart state
	Stack      *string       `toml:"stack"`       // what Work becomes on success; nil means the default, "" none
	SaveEvery  time.Duration `toml:"save_every"`  // 0 saves after every shot
	Shots      string        `toml:"shots"`       // where modelled shots go
	Spacing    []float64     `toml:"spacing"`     // of the image; empty means the propagation grid's
	ShotImages string        `toml:"shot_images"` // folder for an image of each shot
	Snapshots  []float64     `toml:"snapshots"`   // times at which to write the wavefields of each shot

	ShotsByteOrder string `toml:"shots_byte_order"` // "big", "little" or "auto": big for SEG-Y, little for SU
	Trace          string `toml:"trace"`            // folder of each rank's messages and phases; empty records none

	Backups Backups `toml:"backups"` // how many replaced results to keep
}

// Backups says how many numbered backups of each replaced result are kept. The zero value is "all".
type Backups struct {
	Limited bool
	Count   int // the most that are kept, if Limited
}

const allowedBackups = `"all", or a whole number of 0 or more`

// ReportPath returns where the run report goes: by default image.report.json for image.sgy.
func (o Output) ReportPath() string { return cmp.Or(o.Report, o.beside(".report.json")) }

// WorkPath returns the folder of restart state: by default image.work for image.sgy.
func (o Output) WorkPath() string { return cmp.Or(o.Work, o.beside(".work")) }

// ShotsWorkPath returns the folder in which modelling saves its finished shots: shots.sgy.work for shots.sgy.
// It is beside them whatever Work says, since the saved shots become their file by a rename.
func (o Output) ShotsWorkPath() string { return o.Shots + ".work" }

// StackPath returns where the raw stack is kept, by default image.stack for image.sgy, or "" if it is not.
func (o Output) StackPath() string {
	if o.Stack != nil {
		return *o.Stack
	}
	return o.beside(".stack")
}

// PicturePath returns where the quick look goes: image.png for image.sgy.
func (o Output) PicturePath() string { return o.beside(".png") }

// SnapshotPath returns the folder of the snapshots, image.snapshots for image.sgy, or "" if there are none.
func (o Output) SnapshotPath() string {
	if len(o.Snapshots) == 0 {
		return ""
	}
	return o.beside(".snapshots")
}

func (o Output) beside(extension string) string {
	return strings.TrimSuffix(o.Image, filepath.Ext(o.Image)) + extension
}
