package bench_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/device/cpu"
	"rtm.example/rtm/internal/perf/counters"
	"rtm.example/rtm/internal/perf/findings"
	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/internal/tool/bench"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/rtm/result"
)

// againstAStep compares what prepare returns, which is one step's extra work, with a small bare step.
func againstAStep(b *testing.B, prepare func(b *testing.B, watch *counters.Stopwatch, neighbours int) func()) {
	for _, shape := range [][]int{{1601, 401}, {128, 128, 128}} {
		b.Run(fmt.Sprint(len(shape), "D"), func(b *testing.B) {
			bare, err := bench.Run(b.Context(), result.Bench{Workload: result.Workload{Device: "cpu", Physics: "iso", Shape: shape, Order: 8}, Steps: 100})
			rtmtest.Must(b, err)
			d := cpu.Open(cpu.Variants()[0], 1)
			defer d.Close()
			runtime, err := wave.NewRuntime(d, 0)
			rtmtest.Must(b, err)
			defer runtime.Close()
			extra := prepare(b, runtime.Stopwatch, 2*len(shape))
			for b.Loop() {
				extra()
			}
			step := 1e-9 / bare.GPts
			for _, n := range shape {
				step *= float64(n)
			}
			b.ReportMetric(1e6*step, "µs-step")
			b.ReportMetric(100*b.Elapsed().Seconds()/float64(b.N)/step, "%-of-step")
		})
	}
}

// The counters cannot be turned off, so this times all the calls that one step
// can make of them, with a neighbour on every side and a frame to replay.
func BenchmarkCounters(b *testing.B) {
	againstAStep(b, func(_ *testing.B, watch *counters.Stopwatch, neighbours int) func() {
		borders, loads := counters.Borders{Watch: watch}, counters.Loads{}
		return func() {
			loads.Add(1)
			was := watch.Enter(result.Replay)
			borders.Post()
			borders.Await()
			for neighbour := range neighbours {
				borders.Arrive(neighbour, 1<<16, time.Millisecond)
			}
			borders.Resume()
			watch.Enter(was)
		}
	})
}

// The same step is recorded to a file. Its empty messages to itself are in the time too, so this is an upper bound.
func BenchmarkTracing(b *testing.B) {
	againstAStep(b, func(b *testing.B, watch *counters.Stopwatch, neighbours int) func() {
		recorder, err := trace.Create(b.TempDir(), trace.Header{Ranks: 1}, access.Limit{})
		rtmtest.Must(b, err)
		b.Cleanup(func() { rtmtest.Must(b, recorder.Close()) })
		watch.Trace = recorder.Phase
		world, requests := recorder.Comm(comm.Local(1)[0]), []comm.Request{}
		return func() {
			was := watch.Enter(result.Replay)
			requests = requests[:0]
			for tag := range neighbours {
				requests = append(requests, world.Recv(0, tag, nil), world.Send(0, tag, nil))
			}
			for _, r := range requests {
				if _, err := r.Wait(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
			watch.Enter(was)
		}
	})
}

// simulated returns the share of a GPU rank in a group of 4 × 4 × 4, with eight on each host.
func simulated(rank int) (s counters.Share) {
	random := rand.New(rand.NewPCG(uint64(rank), 0))
	about := func(v float32) float32 { return v * (1 + float32(random.IntN(100))/1e3) }
	s.Rank = result.Rank{
		Host: fmt.Sprintf("node%05d", rank/8), Switch: fmt.Sprint("spine.leaf", rank/256), Device: fmt.Sprintf("GPU-%036d", rank),
		Group: rank / 64, Piece: []int{rank / 16 % 4, rank / 4 % 4, rank % 4}, Cells: int(about(1e14)), Work: about(1e14), Joules: about(5e5),
	}
	for p, seconds := range []float32{20, 300, 350, 20, 300, 2, 5, 10} {
		s.Rank.Seconds[p] = about(seconds)
	}
	for axis, stride := range []int{16, 4, 1} {
		for _, side := range []int{-1, 1} {
			if place := s.Rank.Piece[axis] + side; place >= 0 && place < 4 {
				s.Rank.Neighbours = append(s.Rank.Neighbours, result.Neighbour{Rank: rank + side*stride, Bytes: int(about(1e11)), Wait: about(8), Gbps: about(128)})
			}
		}
	}
	for i := 0; rank%64 == 0 && i < 10; i++ {
		edges := []float32{0, 2500, 5000, 7500, 10000}
		s.Shots = append(s.Shots, result.Shot{Number: 10*rank/64 + i, Edges: [][]float32{edges, edges, edges}, Start: 105 * float32(i), Seconds: about(100), Work: 1e14})
	}
	return s
}

func BenchmarkReportOf65536Ranks(b *testing.B) {
	world := comm.Local(1 << 16)
	for b.Loop() {
		var ranks sync.WaitGroup
		for rank := 1; rank < len(world); rank++ {
			ranks.Go(func() {
				if _, err := comm.Gather(b.Context(), world[rank], 1, simulated(rank)); err != nil {
					b.Error(err)
				}
			})
		}
		shares, err := comm.Gather(b.Context(), world[0], 1, simulated(0))
		ranks.Wait()
		rtmtest.Must(b, err)

		began := time.Now()
		r := &result.Report{Setup: result.Setup{Version: result.Version}, Seconds: 1100, Counters: &result.Counters{Start: 10, Seconds: 1060}}
		counters.Join(r.Counters, shares)
		r.Findings = findings.Find(r, nil)
		var file bytes.Buffer
		rtmtest.Must(b, r.Write(&file))
		b.ReportMetric(time.Since(began).Seconds(), "s-on-rank-0")
		b.ReportMetric(float64(file.Len())/1e6, "MB")
	}
}
