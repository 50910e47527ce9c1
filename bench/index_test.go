package bench_test

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/io/segy"
)

// streamerFile writes shots of 500 traces of one sample, in order or shuffled.
func streamerFile(b *testing.B, path string, traces int, shuffled bool) {
	const channels = 500
	order := rand.New(rand.NewPCG(1, 2)).Perm(traces)
	f, err := os.Create(path)
	rtmtest.Must(b, err)
	w, e := bufio.NewWriterSize(f, 1<<20), segy.Encoder{Samples: 1, Interval: 4000}
	err = e.WriteHeaders(w, nil)
	var h segy.Header
	for i := range traces {
		if shuffled {
			i = order[i]
		}
		shot := i / channels
		x, y := 25*(shot%200), 50*(shot/200)
		err = errors.Join(err, h.Set(segy.FieldRecord, shot+1), h.Set(segy.SourceX, x), h.Set(segy.SourceY, y),
			h.Set(segy.ReceiverX, x+10*(i%channels)), h.Set(segy.ReceiverY, y), e.WriteTrace(w, h, []float32{0}))
	}
	rtmtest.Must(b, errors.Join(err, w.Flush(), f.Sync(), f.Close()))
}

// peakMiB returns the most resident memory that the whole process has during do.
func peakMiB(b *testing.B, do func()) (mib float64) {
	debug.FreeOSMemory()
	rtmtest.Must(b, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)) // resets the peak
	do()
	status, err := os.ReadFile("/proc/self/status")
	rtmtest.Must(b, err)
	_, after, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(after, &mib)
	rtmtest.Must(b, err)
	return mib / 1024
}

// The larger file is 2.4 GB, and should fit in the page cache as the smaller does. Each time is the best of three.
func BenchmarkIndexing(b *testing.B) {
	model := grid.Grid{Dims: 3, Shape: grid.Index{1001, 1001, 101}, Spacing: grid.Point{10, 10, 10}, Frame: grid.Aligned(grid.Point{})}
	for _, order := range []string{"sorted", "shuffled"} {
		b.Run(order, func(b *testing.B) {
			path, small := filepath.Join(b.TempDir(), "shots.sgy"), 1_000_000
			if testing.Short() {
				small /= 10
			}
			index := func() float64 {
				start := time.Now()
				_, err := survey.Index(b.Context(), survey.Options{Files: []string{path}}, model)
				rtmtest.Must(b, err)
				return time.Since(start).Seconds()
			}
			seconds, peak := [2]float64{math.Inf(1), math.Inf(1)}, 0.0
			for i, traces := range [...]int{small, 10 * small} {
				streamerFile(b, path, traces, order == "shuffled")
				for range 3 {
					b.Setenv("XDG_CACHE_HOME", b.TempDir())
					peak = max(peak, peakMiB(b, func() { seconds[i] = min(seconds[i], index()) }))
				}
			}
			b.ReportMetric(seconds[0], "s-small")
			b.ReportMetric(seconds[1], "s-large")
			b.ReportMetric(seconds[1]/seconds[0], "x-longer")
			b.ReportMetric(index(), "s-large-cached")
			b.ReportMetric(peak, "MiB-peak")
		})
	}
}
