package pattern

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/internal/sys/host"
)

var events = flag.Int("events", 10_000_000, "the size of the benchmark's trace")

// BenchmarkAnalyse reads and analyses a simulated stencil with noise. The peak memory is the process's, so run one size at a time.
func BenchmarkAnalyse(b *testing.B) {
	for _, n := range [][3]int{{2, 1, 1}, {16, 8, 8}} {
		ranks, links := n[0]*n[1]*n[2], lattice(n[0], n[1], n[2])
		b.Run(fmt.Sprint("ranks=", ranks), func(b *testing.B) {
			dir := b.TempDir()
			s := simInto(ranks, 1, func(rank int) io.Writer { return appender(filepath.Join(dir, trace.FileName(rank))) })
			s.noise = 0.001
			steps := *events/(4*len(links)+ranks) + 2
			for range steps {
				s.exchange(links, 1, s.jitter)
			}
			s.end(b)
			for b.Loop() {
				read, err := trace.Read(dir)
				if err != nil {
					b.Fatal(err)
				}
				found := Analyse(read)
				if p := found.Patterns[0]; p.Count != steps || len(p.Ranks) != ranks {
					b.Fatalf("found %d of a %s in %d steps", p.Count, p.Kind, steps)
				}
				b.ReportMetric(float64(found.Events), "events")
			}
			b.ReportMetric(float64(host.PeakMemory()>>20), "peak-MiB")
		})
	}
}

// An appender is a file that is open only while it is written.
type appender string

func (a appender) Write(b []byte) (int, error) {
	file, err := os.OpenFile(string(a), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o666)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.Write(b)
}
