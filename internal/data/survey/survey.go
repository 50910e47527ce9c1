package survey

import (
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
)

// These limits are far above any real survey. Wrong headers or keys reach them before they exhaust
// the memory.
const (
	maxShots     = 1_000_000
	maxReceivers = 10_000_000 // of one shot in a regular survey
	maxSamples   = 10_000_000 // of one trace
)

// A Survey is a summary of each shot, with all that any rank needs to read its traces.
// It can be sent with encoding/gob, and its methods are safe for concurrent use.
type Survey struct {
	// Files lists the files of traces. A regular survey has none.
	Files []string
	// Versions tells whether those files have changed since they were indexed.
	Versions fileVersions
	// Shots is sorted by number.
	Shots []Shot
	// Omitted holds the sources of the other shots in the files, which data.shots or data.shot_step
	// leave out. They too have their share of the acquisition surface.
	Omitted []grid.Point
	// Dropped counts the traces of the selected shots that have a station outside the model.
	Dropped int
	// Warnings is for the user, and says what was skipped or assumed.
	Warnings []string

	// Reading and Depths say how the trace headers are decoded.
	Reading
	Depths Depths
	// Model is the grid of the earth model, which defines the local coordinates.
	Model grid.Grid

	// KeepWild leaves spikes and wild traces as they are.
	KeepWild bool
	// Headers sums up the trace headers of all shots in the files, selected or not. In a regular survey
	// it holds only the sampling.
	Headers HeaderStatistics
	// Layouts says where the traces of each file are.
	Layouts []segy.Layout

	// Samplings lists the distinct samplings of the traces.
	Samplings []Sampling
	// OddStart is a recording delay that SU cannot hold, in seconds, or 0 if no trace has one.
	OddStart float64

	// Layout is the geometry of a regular survey, and is nil for one that comes from files.
	Layout *Layout
	// IndexFile identifies the index of a survey that comes from files.
	IndexFile indexRef
	// IndexBytes is the memory that indexing the files takes, on any host that lacks that index.
	IndexBytes int

	// Records is the format of modelled shots. [Survey.ChooseRecords] sets it.
	Records segy.Encoder

	// heldIndex is the open index file, once [Survey.Hold] has been called.
	heldIndex *indexFile
}

// A Sampling is a trace's number of samples, and their interval in seconds.
type Sampling struct {
	Count    int
	Interval float64
}

// Thin keeps the first shot and every step-th after it.
func (s *Survey) Thin(step int) {
	var kept []Shot
	for group := range slices.Chunk(s.Shots, step) {
		kept = append(kept, group[0])
		for _, shot := range group[1:] {
			s.Omitted = append(s.Omitted, shot.Source)
		}
	}
	s.setShots(kept)
}

// setShots makes some sorted shots those of the survey, and counts the traces before each.
func (s *Survey) setShots(shots []Shot) {
	traces := 0
	for i := range shots {
		shots[i].Preceding = traces
		traces += shots[i].Traces
	}
	s.Shots = shots
}

// traceCount returns the number of traces in all shots, of which there must be at least one.
func (s *Survey) traceCount() int {
	last := s.Shots[len(s.Shots)-1]
	return last.Preceding + last.Traces
}

func (s *Survey) warn(format string, values ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, values...))
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
