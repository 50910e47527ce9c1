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

// Limits of a trace, all of which is held in memory.
const (
	largestTrace  = 4 << 30 // bytes in all its files
	bytesPerEvent = 200     // of memory, with the analysis
)

const traceFewerShots = "trace fewer shots, with data.shots"

// ReadFS is [Read] for a folder that need not be on a disk.
func ReadFS(folder fs.FS) (*Trace, error) {
	memory, _ := host.Allocatable()
	return read(folder, memory)
}

// read loads a trace if it can be analysed in that many bytes of memory.
func read(folder fs.FS, memory int) (*Trace, error) {
	f := files{folder, bufio.NewReaderSize(nil, 16<<10)}
	names, err := f.list()
	if err != nil {
		return nil, err
	}
	run, err := f.latest(names)
	if err != nil {
		return nil, err
	}
	t := &Trace{Run: run.Run, Ranks: make([]Rank, run.Ranks)}
	var spare []Op // grows to the largest rank's, so that each rank gets an exact copy
	room := memory / bytesPerEvent
	for rank := range t.Ranks {
		name, found := FileName(rank), false
		if _, listed := slices.BinarySearch(names, name); !listed {
			t.Missing = append(t.Missing, name)
			continue
		}
		err := f.open(name, func(h Header) {
			if found = h.Run.Equal(run.Run) && h.Rank == rank && h.Ranks == run.Ranks; !found {
				return
			}
			d := decoder{Rank: Rank{Host: h.Host, Names: []string{""}, Ops: spare[:0]}, in: f.in, ranks: int64(h.Ranks), room: room}
			if !d.records() {
				t.Cut = append(t.Cut, name)
			}
			if room = d.room; room < 0 {
				return
			}
			t.ClockError = max(t.ClockError, d.retime(d.fixes))
			spare, d.Ops = d.Ops, slices.Clone(d.Ops)
			t.Ranks[rank] = d.Rank
		})
		if err != nil {
			return nil, err
		}
		if room < 0 {
			return nil, fmt.Errorf("it has over %s events, which is all that can be analysed in %s of memory; use a larger machine, or %s",
				humanize.Comma(int64(memory/bytesPerEvent)), humanize.IBytes(uint64(memory)), traceFewerShots)
		}
		if !found {
			t.Missing = append(t.Missing, name)
		}
	}
	t.countFromFirst()
	t.match()
	return t, nil
}

type files struct {
	folder fs.FS
	in     *bufio.Reader
}

// list returns the names of the rank files, in order. It leaves out pipes and devices, which might never end.
func (f files) list() ([]string, error) {
	matches, _ := fs.Glob(f.folder, fileGlob) // the pattern is sound
	var names []string
	var size int64
	for _, name := range matches {
		if info, err := fs.Stat(f.folder, name); err == nil && info.Mode().IsRegular() {
			names = append(names, name)
			size += info.Size()
		}
	}
	if err := bounded.CheckSize("the trace", size, largestTrace); err != nil {
		return nil, fmt.Errorf("%w; %s", err, traceFewerShots)
	}
	slices.Sort(names)
	return names, nil
}

// open calls use, with f.in at the first record, if the file can be read as a rank's.
func (f files) open(name string, use func(Header)) error {
	file, err := f.folder.Open(name)
	if err != nil {
		return nil //nolint:nilerr // the caller names the file as missing
	}
	defer file.Close()
	f.in.Reset(file)
	h, ok, err := readHeader(f.in)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if ok {
		use(h)
	}
	return nil
}

// latest returns a header of the latest run.
func (f files) latest(names []string) (run Header, err error) {
	for _, name := range names {
		if err := f.open(name, func(h Header) {
			if name == FileName(h.Rank) && (run.Ranks == 0 || h.Run.After(run.Run)) {
				run = h
			}
		}); err != nil {
			return run, err
		}
	}
	if run.Ranks == 0 {
		return run, fmt.Errorf("no readable rank file, such as %s; name the folder that output.trace named", FileName(0))
	}
	return run, nil
}

func (t *Trace) countFromFirst() {
	first := time.Duration(math.MaxInt64)
	for i := range t.Ranks {
		t.Ranks[i].instants(func(at *time.Duration) { first = min(first, *at) })
	}
	for i := range t.Ranks {
		t.Ranks[i].instants(func(at *time.Duration) { *at -= first; t.Length = max(t.Length, *at) })
	}
}
