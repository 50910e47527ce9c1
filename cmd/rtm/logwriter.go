package main

import (
	"io"
	"slices"
	"time"
)

// logPatience is how long a command waits for the reader of its log before it goes on.
const logPatience = time.Second

// A logWriter keeps a reader that has stopped, as at the end of a full pipe, from holding up a run.
// What cannot be written waits in memory, in order. Only one goroutine may use it at a time.
type logWriter struct {
	to      io.Writer
	written chan struct{} // closed once all that was given so far is written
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
	text, earlier, written := slices.Clone(p), w.written, make(chan struct{})
	w.written = written
	go func() {
		<-earlier
		_, _ = w.to.Write(text)
		close(written)
	}()
	if !wasStalled {
		select {
		case <-written:
		case <-time.After(logPatience):
		}
	}
	return len(p), nil
}
