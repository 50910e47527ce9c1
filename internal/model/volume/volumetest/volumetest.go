// Package volumetest writes volumes for tests to read.
package volumetest

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/sys/atomicfile"
)

// Write writes a volume on a grid whose lines are numbered from 1.
func Write(path string, g grid.Grid, notes []string, fill func(grid.Block) error) error {
	return WriteImage(path, volume.Image{Grid: g, Notes: notes}, fill)
}

// WriteImage writes an image atomically, in the format that path names.
func WriteImage(path string, image volume.Image, fill func(grid.Block) error) error {
	return atomicfile.Write(path, image.Encoder(path, fill))
}
