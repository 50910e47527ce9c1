package segy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"rtm.example/rtm/internal/sys/packed"
	"rtm.example/rtm/internal/sys/unit"
)

// A File is an open SEG-Y or SU file. Traces and samples count from 0, except in messages.
// Its methods are safe for concurrent use, except for Remap and ReadAsStated.
type File struct {
	// Traces is the number of traces, and Samples the number of samples in the longest.
	Traces, Samples int
	// Interval is the sample interval in microseconds or, in a depth section, in thousandths of the
	// unit of length. It is 0 if no header gives it.
	Interval float64
	// Format is the sample format code as bytes 3225-3226 or the [Options] state it.
	// See also [File.Miscoded].
	Format int
	// LittleEndian is the byte order of the headers and the samples.
	LittleEndian bool
	// Feet is set if bytes 3255-3256 say that lengths are in feet. Otherwise they are in metres.
	Feet bool
	// Bare is set if the file has no file headers, as in SU.
	Bare bool
	// Recording is zero in a file that has no file headers.
	Recording Recording
	// Text holds the lines of the textual file header, in printable ASCII.
	Text []string
	// Warnings describes each contradiction between the headers, and how it was resolved.
	Warnings []string
	// Conflict is not nil if the binary header and the first trace header give different intervals,
	// and the file's size does not show which header is stale.
	Conflict *IntervalConflict

	file     *packed.File
	sample   packed.Type
	remapped *remapTable

	options Options
	layout  Layout
	// trustTraceIntervals is set if the first trace header gives Interval, so that others are believed too.
	trustTraceIntervals bool
	// hasRevision1Fields is set if the standard assigns bytes 181-232 of this file's trace headers.
	hasRevision1Fields bool
}

// Options replace what the headers of a file say. The zero value believes them.
type Options struct {
	// Format is 0, or the code of the sample format. The samples are then not examined.
	Format int
	// Interval is 0, or the sample interval of every trace, in the unit of File.Interval.
	Interval float64
	// Layout is nil, or what [File.Layout] returned when the same file was opened before. That saves
	// reading every header again if the traces differ in length, and is not warned about again.
	Layout *Layout
}

// A FormatError says that the sample format code is wrong, or may be. Options.Format answers it.
type FormatError struct{ reason string }

func (e *FormatError) Error() string { return e.reason }

// An IntervalConflict is a second sample interval that a file's headers give.
type IntervalConflict struct {
	// Other is the interval that was not taken, in the unit of File.Interval.
	Other float64
	// Warning is the entry of File.Warnings that describes the conflict.
	Warning string
}

// Open opens a SEG-Y file. It reads the file headers, and checks them against the file's length.
func Open(path string) (*File, error) { return Options{}.Open(path) }

// Open is like the function [Open], with the options in place of what the headers say.
func (o Options) Open(path string) (*File, error) { return o.open(path, (*File).readLayout) }

// OpenBare opens a file of traces in IEEE floats that has no file headers, as Seismic Unix writes.
// If the byte order is not known, use package su, which finds it.
func OpenBare(path string, littleEndian bool) (*File, error) {
	return Options{}.OpenBare(path, littleEndian)
}

// OpenBare is like the function [OpenBare], with the options in place of what the headers say.
func (o Options) OpenBare(path string, littleEndian bool) (*File, error) {
	return o.open(path, func(f *File) error { return f.readBareLayout(littleEndian) })
}

func (o Options) open(path string, readLayout func(*File) error) (*File, error) {
	file, err := packed.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file, options: o}
	if err := readLayout(f); err != nil {
		cause := cmp.Or(checkContainer(file), err)
		file.Close()
		return nil, fmt.Errorf("%s: %w", path, cause)
	}
	return f, nil
}

// checkContainer returns an error if a file is compressed with gzip, or starts with the 128-byte
// storage unit label of a tape. Either explains better why it cannot be read than its headers do.
func checkContainer(file *packed.File) error {
	head := make([]byte, 16)
	n, _ := file.ReadAt(head, 0) // Bytes that cannot be read stay zero, and match nothing.
	switch {
	case bytes.HasPrefix(head[:n], []byte("\x1f\x8b\x08")):
		return errors.New("the file is compressed; unpack it with gunzip")
	case string(head[4:6]) == "SY" && string(head[9:15]) == "RECORD":
		return errors.New("the file begins with a tape label of 128 bytes; copy the rest with tail -c +129")
	}
	return nil
}

// warn adds a warning that starts with the file's name, and returns it.
func (f *File) warn(format string, values ...any) string {
	warning := f.file.Name() + ": " + fmt.Sprintf(format, values...)
	f.Warnings = append(f.Warnings, warning)
	return warning
}

// Layout returns where the traces are.
func (f *File) Layout() Layout { return f.layout }

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }

// UnitLength returns the file's unit of length in metres.
func (f *File) UnitLength() float64 {
	if f.Feet {
		return unit.Foot
	}
	return 1
}
