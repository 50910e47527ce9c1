package report

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"rtm.example/rtm/rtm/result"
)

// simulate makes up the report of a run with 8 GPUs to a host and 32 hosts to a switch, in which one rank
// computes 2.1 times slower than the rest. Every figure has noise, so that the page compresses no better than a real one.
func simulate(groups int, cuts []int, shots, slow int) *result.Report {
	random, each := rand.New(rand.NewPCG(1, 2)), 1
	near := func(v float32) float32 { return v * (0.95 + 0.1*random.Float32()) }
	for _, n := range cuts {
		each *= n
	}
	c := &result.Counters{Seconds: 375, Origin: [2]float64{431e3, 6477e3}, XAxis: [2]float64{0.96, 0.28}, YAxis: [2]float64{-0.28, 0.96}, Extent: []float64{40e3, 24e3, 8e3}}
	if len(cuts) == 2 {
		c.Extent = []float64{40e3, 8e3}
	}
	for i := range groups * each {
		r := result.Rank{
			Host: fmt.Sprint("n", i/8), Device: fmt.Sprintf("GPU-%016x%016x", random.Uint64(), random.Uint64()), Group: i / each,
			Switch: fmt.Sprintf("spine%d.leaf%d", i/4096, i/256), Piece: make([]int, len(cuts)), Cells: int(near(4e12)), Joules: near(9e4),
			Seconds: [result.Phases]float32{near(4), near(50), near(80), near(6), near(40), near(2), near(3), near(9)},
		}
		wait := float32(2)
		switch {
		case i == slow:
			for _, p := range []result.Phase{result.Forward, result.Backward, result.Replay} {
				r.Seconds[p] *= 2.1
			}
		case r.Group == slow/each:
			r.Seconds[result.Wait], wait = near(190), 60
		default:
			r.Seconds[result.Idle] = near(190)
		}
		for a, stride := len(cuts)-1, 1; a >= 0; a, stride = a-1, stride*cuts[a] {
			r.Piece[a] = i / stride % cuts[a]
			for _, way := range []int{-1, 1} {
				if p := r.Piece[a] + way; p >= 0 && p < cuts[a] {
					r.Neighbours = append(r.Neighbours, result.Neighbour{Rank: i + way*stride, Bytes: (a + 1) * int(near(1e10)), Wait: near(wait), Gbps: near(180)})
				}
			}
		}
		c.Ranks = append(c.Ranks, r)
	}
	for i := range shots {
		s := result.Shot{Number: 101 + i, Group: i % groups, Seconds: near(30), Work: near(1e12)}
		at := []float64{c.Extent[0] * (float64(i) + 0.5) / float64(shots), 0}
		if len(cuts) == 3 {
			at = []float64{2e3 + 36e3*random.Float64(), 2e3 + 20e3*random.Float64()}
		}
		for a, n := range cuts {
			from, to := 0.0, c.Extent[a]
			if a < len(cuts)-1 {
				from, to = max(from, at[a]-6e3), min(to, at[a]+6e3)
			}
			s.Edges = append(s.Edges, nil)
			for k := range n + 1 {
				s.Edges[a] = append(s.Edges[a], float32(from+(to-from)*float64(k)/float64(n)))
			}
		}
		for a := range 2 {
			s.Source[a] = c.Origin[a] + at[0]*c.XAxis[a] + at[1]*c.YAxis[a]
		}
		c.Shots = append(c.Shots, s)
	}
	return &result.Report{
		Setup: result.Setup{
			Version: result.Version, Physics: "isotropic", Shape: []int{2000, 1200, 400}[3-len(cuts):], Shots: shots,
			Ranks: groups * each, RanksPerShot: each, Cuts: cuts, Device: "cuda", DeviceName: "simulated",
		},
		ShotsMigrated: shots, Seconds: 380, PeakMemoryBytes: 12e9, Counters: c,
		Findings: []result.Finding{{
			Kind: "slow-rank", Ranks: []int{slow}, Seconds: 187, Cure: "Leave that host out.",
			Text: fmt.Sprintf("rank %d on %s computes 2.1× slower than the rest", slow, c.Ranks[slow].Host),
		}},
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// stored writes a report, as name in a new folder.
func stored(t testing.TB, r *result.Report, name string) (path string) {
	t.Helper()
	text, err := json.Marshal(r)
	must(t, err)
	path = filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, text, 0o666))
	return path
}

func opened(t testing.TB, r *result.Report) *Run {
	t.Helper()
	run, err := Open(stored(t, r, "image.report.json"))
	must(t, err)
	return run
}
