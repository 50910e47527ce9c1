// Package inspect summarises and draws a seismic file. It implements rtm inspect, and gives rtm init
// its knowledge of the input files.
//
// It reads a file with the readers that a migration uses, so it shows what a migration would see.
// It works out from the contents whether the file holds shots or a volume, and warns of whatever
// tends to give a wrong image or a refusal.
package inspect

import (
	"context"
	"path/filepath"
	"strings"

	"rtm.example/rtm/internal/sys/filekind"
	"rtm.example/rtm/rtm/config"
	"rtm.example/rtm/rtm/result"
)

// Options say how to read a file.
type Options struct {
	// Model says how to place a volume on a grid. Its keys that name properties are not used.
	Model config.Model
	// Data says how to read shots. Its keys that choose files and shots are not used.
	Data config.Data
	// MaxTraces, if not 0, asks for a quick summary. The samples of only that many traces of a SEG-Y
	// or SU file are then read, and velocities are not checked.
	MaxTraces int
}

// File reads a whole file and summarises it. It needs a few megabytes of memory, and some bytes for
// each shot or for each trace of a model.
//
// Every error means bad input. If the file can be read but a migration would refuse it, the reason
// is among the summary's warnings.
func File(ctx context.Context, path string, o Options) (*Summary, error) {
	s := &Summary{Version: result.Version, File: path, Format: formatOf(path), Warnings: []string{}}
	read := s.readArray
	if s.Format == "segy" || s.Format == "su" {
		read = s.readTraces
	}
	if err := read(ctx, o); err != nil {
		return nil, filekind.Explain(path, err)
	}
	return s, ctx.Err()
}

// formatOf returns the value of [Summary.Format] that a file's extension implies.
func formatOf(path string) string {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".sgy", ".segy":
		return "segy"
	case ".su":
		return "su"
	case ".rsf", ".hh", ".h":
		return "rsf"
	case ".npy":
		return "npy"
	}
	return "raw"
}

// chunkSamples is about the greatest number of samples that are read at once.
const chunkSamples = 1 << 20
