package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A console prints log lines and progress. Progress is a bar on a terminal, and an occasional line
// of text anywhere else. A console is safe for concurrent use.
type console struct {
	file     *os.File
	terminal bool

	mu sync.Mutex
	// writer writes to file without ever blocking for long.
	writer *logWriter
	// bar is nil unless a progress bar is on the screen.
	bar *progressbar.ProgressBar
	// began is when the current run first reported progress. It is zero between runs.
	began time.Time
	// lastShown is when progress was last printed.
	lastShown time.Time
}

func newConsole(f *os.File) *console {
	return &console{file: f, writer: newLogWriter(f), terminal: term.IsTerminal(int(f.Fd()))}
}

// log prints a line. Names in it come from users' files, so control characters are escaped.
func (c *console) log(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.eraseBar()
	fmt.Fprintln(c.writer, "rtm:", printable(line))
}

// warn prints each warning on a line of its own.
func (c *console) warn(warnings ...string) {
	for _, warning := range warnings {
		c.log("warning: " + warning)
	}
}

// progress shows how many shots are done, and estimates the time that remains from the fraction of
// the work that is done. It limits how often it prints, so it may be called at any rate.
func (c *console) progress(done, total int, fraction float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if c.began.IsZero() {
		if done == total {
			return
		}
		c.began, c.lastShown = now, now
	}
	elapsed := now.Sub(c.began)
	if done == total {
		c.resetProgress()
		fmt.Fprintf(c.writer, "rtm: %d of %d shots done in %v\n",
			done, total, roundDuration(elapsed.Seconds()))
		return
	}
	if now.Sub(c.lastShown) < c.progressInterval(elapsed) || fraction == 0 || c.writer.stalled() {
		return
	}
	c.lastShown = now
	remaining := roundDuration(elapsed.Seconds() * (1 - fraction) / fraction)
	text := fmt.Sprintf("%d of %d shots done, ETA %v", done, total, remaining)
	if c.terminal {
		c.drawBar(fraction, text)
		return
	}
	fmt.Fprintf(c.writer, "rtm: %2.0f%%, %s\n", 100*fraction, text)
}

// progressInterval returns the least time between two displays of progress. In a log file it grows
// with the elapsed time, so that a long run does not fill the file.
func (c *console) progressInterval(elapsed time.Duration) time.Duration {
	if c.terminal {
		return 100 * time.Millisecond
	}
	return min(max(elapsed/4, 2*time.Second), 5*time.Minute)
}

// drawBar draws the progress bar, followed by the text. The caller holds c.mu.
func (c *console) drawBar(fraction float64, text string) {
	const resolution = 1000
	if c.bar == nil {
		c.bar = progressbar.NewOptions(resolution,
			progressbar.OptionSetWriter(c.writer),
			progressbar.OptionSetWidth(30),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetElapsedTime(false),
			progressbar.OptionShowDescriptionAtLineEnd())
	}
	c.bar.Describe(text)
	_ = c.bar.Set(int(fraction * resolution)) // There is nowhere to report a failure of stderr.
}

// eraseBar takes the progress bar off the screen until it is next drawn. The caller holds c.mu.
func (c *console) eraseBar() {
	if c.bar != nil {
		_ = c.bar.Clear() // There is nowhere to report a failure of stderr.
	}
}

// resetProgress erases the bar and forgets the current run. The caller holds c.mu.
func (c *console) resetProgress() {
	c.eraseBar()
	c.bar = nil
	c.began = time.Time{}
}

// endProgress removes the progress bar of a run that ended early.
func (c *console) endProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.resetProgress()
}

// flush waits until the log is written. Once stop is closed, it waits at most logTimeout longer.
func (c *console) flush(stop <-chan struct{}) {
	c.mu.Lock()
	written := c.writer.written
	c.mu.Unlock()
	select {
	case <-written:
		return
	case <-stop:
	}
	select {
	case <-written:
	case <-time.After(logTimeout):
	}
}
