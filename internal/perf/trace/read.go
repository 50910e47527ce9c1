package trace

import (
	"bufio"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"rtm.example/rtm/internal/sys/bounded"
	"rtm.example/rtm/internal/sys/host"
)

// Read loads a trace folder. Rank files that are missing or cut are named in the Trace.
// It is an error if the folder has no rank file, or one of an unknown format version.
// If it holds files of several runs, the latest run is read.
func Read(dir string) (*Trace, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return nil, fmt.Errorf("%w; name the folder that output.trace named", err)
	}
	t, err := ReadFS(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return t, nil
}

// A whole trace is held in memory, so its size is limited.
const (
	// maxTraceBytes limits the size of all its files together.
	maxTraceBytes = 4 << 30
	// bytesPerEvent is the memory that an event takes, including its analysis.
	bytesPerEvent = 200
)

// traceFewerShots is the advice for a trace that is too large.
const traceFewerShots = "trace fewer shots, with data.shots"

// ReadFS is [Read] for a folder that need not be on a disk.
func ReadFS(folder fs.FS) (*Trace, error) {
	memory, _ := host.Allocatable()
	return read(folder, memory)
}

// read loads a trace if it can be analysed in that many bytes of memory.
func read(folder fs.FS, memory int) (*Trace, error) {
	r := &reader{folder: folder, in: bufio.NewReaderSize(nil, 16<<10), room: memory / bytesPerEvent}
	names, err := r.list()
	if err != nil {
		return nil, err
	}
	run, err := r.latestRun(names)
	if err != nil {
		return nil, err
	}
	t := &Trace{Run: run.Run, Ranks: make([]Rank, run.Ranks)}
	for rank := range t.Ranks {
		if _, listed := slices.BinarySearch(names, FileName(rank)); !listed {
			t.Missing = append(t.Missing, FileName(rank))
			continue
		}
		if err := r.readRank(t, rank); err != nil {
			return nil, err
		}
		if r.room < 0 {
			return nil, fmt.Errorf("it has over %s events, which is all that can be analysed in %s of memory; "+
				"use a larger machine, or %s",
				humanize.Comma(int64(memory/bytesPerEvent)), humanize.IBytes(uint64(memory)), traceFewerShots)
		}
	}
	t.startAtZero()
	t.matchMessages()
	return t, nil
}

// A reader reads the rank files of a folder, one at a time.
type reader struct {
	folder fs.FS
	in     *bufio.Reader
	// room is how many more events fit in memory. It is negative once there are too many.
	room int
	// scratch is where a rank's ops are decoded. Each rank gets a copy of exactly the right size.
	scratch []Op
}

// readRank adds a rank's file to t, or names it as missing if it is not from t's run.
func (r *reader) readRank(t *Trace, rank int) error {
	name := FileName(rank)
	found := false
	err := r.open(name, func(h Header) {
		found = h.Run.Equal(t.Run) && h.Rank == rank && h.Ranks == len(t.Ranks)
		if found {
			r.decodeRank(t, h)
		}
	})
	if !found {
		t.Missing = append(t.Missing, name)
	}
	return err
}

// decodeRank adds the records of the open file, which has that header, to t.
func (r *reader) decodeRank(t *Trace, h Header) {
	d := decoder{
		Rank:  Rank{Host: h.Host, Names: []string{""}, Ops: r.scratch[:0]},
		in:    r.in,
		ranks: int64(h.Ranks),
		room:  r.room,
	}
	if whole := d.readRecords(); !whole {
		t.Cut = append(t.Cut, FileName(h.Rank))
	}
	r.room = d.room
	if r.room < 0 {
		return
	}
	t.ClockError = max(t.ClockError, d.correctTimes(d.offsets))
	r.scratch = d.Ops
	d.Ops = slices.Clone(d.Ops)
	t.Ranks[h.Rank] = d.Rank
}

// list returns the names of the rank files, in order. It leaves out pipes and devices, which
// might never end.
func (r *reader) list() ([]string, error) {
	matches, _ := fs.Glob(r.folder, fileGlob) // only a malformed pattern is an error
	var names []string
	var size int64
	for _, name := range matches {
		if info, err := fs.Stat(r.folder, name); err == nil && info.Mode().IsRegular() {
			names = append(names, name)
			size += info.Size()
		}
	}
	if err := bounded.CheckSize("the trace", size, maxTraceBytes); err != nil {
		return nil, fmt.Errorf("%w; %s", err, traceFewerShots)
	}
	slices.Sort(names)
	return names, nil
}

// open calls use with a file's header, and with r.in at its first record. It does nothing if the
// file cannot be read as a rank file.
func (r *reader) open(name string, use func(Header)) error {
	file, err := r.folder.Open(name)
	if err != nil {
		return nil //nolint:nilerr // the caller names the file as missing
	}
	defer file.Close()
	r.in.Reset(file)
	h, ok, err := readHeader(r.in)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if ok {
		use(h)
	}
	return nil
}

// latestRun returns a header of the latest run that has a file in the folder.
func (r *reader) latestRun(names []string) (run Header, err error) {
	for _, name := range names {
		err := r.open(name, func(h Header) {
			if name == FileName(h.Rank) && (run.Ranks == 0 || h.Run.After(run.Run)) {
				run = h
			}
		})
		if err != nil {
			return run, err
		}
	}
	if run.Ranks == 0 {
		return run, fmt.Errorf("no readable rank file, such as %s; "+
			"name the folder that output.trace named", FileName(0))
	}
	return run, nil
}

// startAtZero shifts all times so that the first event is at 0, and sets t.Length.
func (t *Trace) startAtZero() {
	first := time.Duration(math.MaxInt64)
	for i := range t.Ranks {
		t.Ranks[i].visitTimes(func(at *time.Duration) { first = min(first, *at) })
	}
	for i := range t.Ranks {
		t.Ranks[i].visitTimes(func(at *time.Duration) {
			*at -= first
			t.Length = max(t.Length, *at)
		})
	}
}
