package survey

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
)

// A summary is what the trace headers say about every shot, whether data.shots selects it or not.
// The index file stores it, so the names of the exported fields in this file are part of that format.
type summary struct {
	// Entries is sorted by number, and then by source position.
	Entries []*shotEntry
	// Fates counts the traces of each [status].
	Fates [statusCount]int
	// Unpicked is the range of the values that data.select found in the traces it did not pick.
	Unpicked Range[int]
	// Layouts says where the traces of each file are.
	Layouts []segy.Layout
	// Headers sums up the fields that can move, scale or flip a trace.
	Headers HeaderStatistics
	// Warnings holds the first few warnings about the files, and Unshown counts the rest.
	Warnings []string
	Unshown  int
	// OffsetDoubt is the [Offsets.Mismatch] of the first file that has one, or "".
	OffsetDoubt string
}

// peakBytes returns the most memory that making the summary takes. The factor of two allows for
// garbage that has not been collected yet.
func (s *summary) peakBytes() int {
	const (
		perTrace = 160  // bytes in the sorter and the batches
		perShot  = 1300 // bytes of an entry, with its encoding
	)
	tracesInMemory := min(s.Fates[usable], sorterBins*tracesPerBin)
	return 2 * (perTrace*tracesInMemory + perShot*len(s.Entries))
}

// A shotEntry is a shot with the statistics that are needed to check it. It may have no trace in the
// model.
type shotEntry struct {
	Shot
	Coverage coverage
	// Samplings lists the first few distinct samplings of its traces.
	Samplings []Sampling
	// OddStart is a recording delay that SU cannot hold, in seconds, or 0 if no trace has one.
	OddStart float64
	// Pressure counts the traces that are marked as those of a pressure sensor.
	Pressure int
	// Sampled is the size of the shot's [receiverSample]. Crowded is the number of receivers in it
	// that have several traces.
	Sampled, Crowded int
	// Copies is nil, or the indices of two files that hold the same traces of this shot.
	Copies []int

	// The remaining fields are used only while the headers are read.

	// localSource is the source of the first trace, before it is projected onto a 2D line.
	localSource grid.Point
	// runs lists the traces that are not yet in the index file.
	runs      []run
	receivers receiverSample
	// part covers the shot's traces so far in the file that is being read.
	part shotPart
}
