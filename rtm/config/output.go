package config

import (
	"cmp"
	"path/filepath"
	"strings"
)

// ReportPath returns where the run report goes: by default image.report.json for image.sgy.
func (o Output) ReportPath() string { return cmp.Or(o.Report, o.beside(".report.json")) }

// WorkPath returns the folder of restart state: by default image.work for image.sgy.
func (o Output) WorkPath() string { return cmp.Or(o.Work, o.beside(".work")) }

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
