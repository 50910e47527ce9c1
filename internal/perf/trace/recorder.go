package trace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/sys/access"
)

// flushEvery is how often the buffer is written out. It bounds what a killed job loses.
const flushEvery = 500 * time.Millisecond

// A Recorder writes one rank's trace. The nil Recorder records nothing.
// Its methods may be called from many goroutines at once.
type Recorder struct {
	// origin is the zero of this rank's clock.
	origin time.Time
	file   *os.File

	mu  sync.Mutex
	out *Writer
	// flusher is nil once the recorder is closed.
	flusher *time.Timer
	// free holds finished requests for reuse, so that a time step allocates nothing.
	free []*request
}

// Files returns the names of the rank files in a folder.
func Files(dir string) []string {
	names, _ := fs.Glob(os.DirFS(dir), fileGlob) // Create explains a folder that cannot be used
	return names
}

// Create begins a rank's file in dir, where it must not exist yet. Call Align before recording.
func Create(dir string, h Header, readers access.Limit) (*Recorder, error) {
	if _, err := readers.MakeFolder(dir); err != nil {
		return nil, err
	}
	file, err := readers.Create(filepath.Join(dir, FileName(h.Rank)))
	if err != nil {
		return nil, err
	}
	r := &Recorder{origin: time.Now(), file: file, out: NewWriter(file, h)}
	if err := r.out.Flush(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.flusher = time.AfterFunc(flushEvery, r.flush)
	return r, nil
}

func (r *Recorder) flush() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.flusher != nil {
		_ = r.out.Flush() // Close reports it
		r.flusher.Reset(flushEvery)
	}
}

// Align compares this rank's clock with rank 0's. Every rank calls it before recording, and again
// afterwards so that the drift of its clock can be corrected.
func (r *Recorder) Align(ctx context.Context, world comm.Comm) error {
	offset, err := measureOffset(ctx, world, r.origin)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.out.Clock(offset)
	return nil
}

// Phase records a span of work. Spans may overlap, and come in any order.
// Only the first use of a name allocates.
func (r *Recorder) Phase(name string, began, ended time.Time) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.out.Phase(name, began.Sub(r.origin), ended.Sub(r.origin))
}

// Close ends the file, and returns the first error in writing it.
// Later events, and later calls, are ignored.
func (r *Recorder) Close() error {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.flusher == nil {
		return nil
	}
	r.flusher.Stop()
	r.flusher = nil
	r.out.End()
	return errors.Join(r.out.Flush(), r.file.Close())
}
