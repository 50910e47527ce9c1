package replay

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/sys/watch"
)

// chunk is the most bytes of a spill file that are in the page cache at once.
// A memory limit counts those pages too.
const chunk = 8 << 20

// A spill holds records in host memory and, the earliest, in a nameless file.
// One transfer at a time runs in the background.
type spill struct {
	starts   []int // the first word of each record, and the end of the last
	onDisk   int   // records
	file     *os.File
	folder   string
	memory   device.Pinned
	pulse    *watch.Heartbeat
	requests chan transfer
	results  chan error
	busy     bool
}

type transfer struct {
	record int
	data   []float32
	write  bool
}

func newSpill(sizes []int, onHost int, folder string, pulse *watch.Heartbeat) (_ *spill, err error) {
	s := &spill{starts: []int{0}, onDisk: len(sizes) - onHost, folder: folder, pulse: pulse, requests: make(chan transfer, 1), results: make(chan error, 1)}
	for i, words := range sizes {
		s.starts = append(s.starts, s.starts[i]+words)
	}
	go func() {
		for t := range s.requests {
			s.results <- s.move(t)
		}
	}()
	if words := s.starts[len(sizes)] - s.starts[s.onDisk]; onHost > 0 {
		s.memory, err = device.Host{}.Pin(max(words, 1))
	}
	if err == nil && s.onDisk > 0 {
		err = s.create()
	}
	return s, err
}

// create makes the file and removes its name, so that even a killed job leaves nothing behind.
func (s *spill) create() (err error) {
	if err = os.MkdirAll(s.folder, 0o777); err == nil {
		s.file, err = os.CreateTemp(s.folder, "rtm-spill-")
	}
	if err == nil {
		err = os.Remove(s.file.Name())
	}
	return s.explain(err)
}

func (s *spill) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("spilling the wavefield to %s: %w; free space there, or set compute.scratch, or compute.wavefield = \"checkpoints\"", s.folder, err)
}

func (s *spill) write(record int, data []float32) { s.start(transfer{record, data, true}) }
func (s *spill) read(record int, data []float32)  { s.start(transfer{record, data, false}) }

func (s *spill) start(t transfer) {
	s.busy = true
	s.requests <- t
}

// wait ends the transfer in progress, if any.
func (s *spill) wait() error {
	if !s.busy {
		return nil
	}
	s.busy = false
	return <-s.results
}

func (s *spill) move(t transfer) error {
	at, words := s.starts[t.record], s.starts[t.record+1]-s.starts[t.record]
	if t.record < s.onDisk {
		return s.explain(s.stream(comm.Bytes(t.data[:words]), int64(4*at), t.write))
	}
	kept := s.memory.Words()[at-s.starts[s.onDisk]:][:words]
	if t.write {
		copy(kept, t.data)
	} else {
		copy(t.data, kept)
	}
	return nil
}

// stream moves bytes to or from the file, and drops each chunk from the page cache behind it.
func (s *spill) stream(b []byte, at int64, write bool) (err error) {
	fd := int(s.file.Fd())
	for len(b) > 0 && err == nil {
		var n int
		if part := b[:min(len(b), chunk)]; !write {
			n, err = s.file.ReadAt(part, at)
		} else if n, err = s.file.WriteAt(part, at); err == nil {
			err = unix.Fdatasync(fd) // only clean pages can be dropped
		}
		_ = unix.Fadvise(fd, 0, 0, unix.FADV_DONTNEED) // advice only
		s.pulse.Advance(0, n)
		b, at = b[n:], at+int64(n)
	}
	return err
}

func (s *spill) close() error {
	err := s.wait()
	close(s.requests)
	if s.memory != nil {
		s.memory.Free()
	}
	if s.file != nil {
		err = errors.Join(err, s.file.Close())
	}
	return err
}
