package main

import (
	"io"
	"slices"
	"time"
)

// logTimeout is how long a command waits for the reader of its log before it goes on.
const logTimeout = time.Second

// A logWriter writes a log without letting a blocked destination, such as a full pipe, hold up the
// run. Text that cannot be written yet waits in memory, in order. Only one goroutine may use a
// logWriter at a time.
type logWriter struct {
	to io.Writer
	// written is closed once all the text given so far has been written.
	written chan struct{}
}

func newLogWriter(to io.Writer) *logWriter {
	w := &logWriter{to: to, written: make(chan struct{})}
	close(w.written)
	return w
}

// stalled reports whether some text is still waiting for the reader.
func (w *logWriter) stalled() bool {
	select {
	case <-w.written:
		return false
	default:
		return true
	}
}

// Write never fails, since there is nowhere to report a failure of the log.
func (w *logWriter) Write(p []byte) (int, error) {
	wasStalled := w.stalled()
	text := slices.Clone(p)
	earlier := w.written
	written := make(chan struct{})
	w.written = written
	go func() {
		<-earlier
		_, _ = w.to.Write(text)
		close(written)
	}()
	if !wasStalled {
		select {
		case <-written:
		case <-time.After(logTimeout):
		}
	}
	return len(p), nil
}
