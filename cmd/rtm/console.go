package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A console shows log lines and progress: a bar on a terminal, and plain lines otherwise.
type console struct {
	mu       sync.Mutex
	file     *os.File
	writer   *logWriter // to the file
	terminal bool
	bar      *progressbar.ProgressBar
	began    time.Time // of the run in progress; zero between runs
	shown    time.Time
}

func newConsole(f *os.File) *console {
	return &console{file: f, writer: newLogWriter(f), terminal: term.IsTerminal(int(f.Fd()))}
}

// log prints a line. Names in it come from users' files, so control characters are escaped.
func (c *console) log(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar != nil {
		_ = c.bar.Clear() // there is nowhere to report a failure of stderr
	}
	fmt.Fprintln(c.writer, "rtm:", printable(line))
}

func (c *console) progress(done, total int, fraction float64) {
	const resolution = 1000
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if c.began.IsZero() {
		if done == total {
			return
		}
		c.began, c.shown = now, now
	}
	elapsed, pause := now.Sub(c.began), 100*time.Millisecond
	if !c.terminal {
		pause = min(max(elapsed/4, 2*time.Second), 5*time.Minute)
	}
	if done == total {
		c.end()
		fmt.Fprintf(c.writer, "rtm: %d of %d shots done in %v\n", done, total, rounded(elapsed.Seconds()))
		return
	}
	if now.Sub(c.shown) < pause || fraction == 0 || c.writer.stalled() {
		return
	}
	c.shown = now
	text := fmt.Sprintf("%d of %d shots done, ETA %v", done, total, rounded(elapsed.Seconds()*(1-fraction)/fraction))
	if !c.terminal {
		fmt.Fprintf(c.writer, "rtm: %2.0f%%, %s\n", 100*fraction, text)
		return
	}
	if c.bar == nil {
		c.bar = progressbar.NewOptions(resolution, progressbar.OptionSetWriter(c.writer), progressbar.OptionSetWidth(30),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionShowDescriptionAtLineEnd())
	}
	c.bar.Describe(text)
	_ = c.bar.Set(int(fraction * resolution))
}

// clear removes the bar.
func (c *console) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.end()
}

// flush waits until the log is written. Once stop is closed, it waits only a moment longer.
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
	case <-time.After(logPatience):
	}
}

func (c *console) end() {
	if c.bar != nil {
		_ = c.bar.Clear()
	}
	c.bar, c.began = nil, time.Time{}
}

// rounded returns a duration with no more digits than an estimate deserves.
func rounded(seconds float64) time.Duration {
	const century = 3e9
	d := time.Duration(min(seconds, century) * float64(time.Second))
	switch {
	case d < 10*time.Second:
		return d.Round(100 * time.Millisecond)
	case d < time.Hour:
		return d.Round(time.Second)
	}
	return d.Round(time.Minute)
}
