// Package survey finds the shots in SEG-Y and SU files, or lays them out regularly, and reads and
// writes their traces.
//
// [Index] and [Regular] make a [Survey], which holds a short summary of each shot and no traces.
// [Survey.Read] then reads one shot's [Gather].
//
// # Indexing
//
// A survey may have a billion traces in any order, so Index works in bounded memory:
//
//  1. It reads the trace headers in parallel (scan.go), and decodes each one (header.go).
//  2. It assigns each trace to a shot, by field record and source position (grouping.go).
//  3. It keeps the statistics of each shot (summarise.go), and streams the trace numbers to an index
//     file (runs.go, indexfile.go). Later runs find that file in a cache (cache.go).
//  4. It checks the statistics, and refuses or warns (index.go, coverage.go, offsets.go,
//     duplicates.go). Those that package crosscheck judges are in statistics.go.
//
// # Reading
//
// A trace's samples are corrected as its headers say (corrections.go), and wild values are removed
// from each gather (wild.go, wildtraces.go).
//
// # Coordinates
//
// A station is a source or a receiver. Its map position is the x and y of the trace headers, in
// metres, and a depth below data.datum. Its local position is in the model's frame, measured from
// the model's first sample. Positions are local unless their name or comment says otherwise. In 2D
// they are projected onto the model's line, at y = 0, and each trace keeps its cross-line offset.
//
// Byte positions refer to the headers of SEG-Y revision 2.1.
package survey
