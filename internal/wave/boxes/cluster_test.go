package boxes

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
)

// clusterSerially returns the boxes that one rank finds alone, in the order of ClusterDistributed.
func clusterSerially(f Flags, r Rule) []grid.Box {
	return sorted(r.cover(nil, f.Box, f.runs(), new(signature)))
}

func box(x0, x1, y0, y1, z0, z1 int) grid.Box {
	return grid.Box{Min: grid.Index{x0, y0, z0}, Max: grid.Index{x1, y1, z1}}
}

func flagged(b grid.Box, set func(grid.Index) bool) Flags {
	f := Flags{Box: b}
	for i := range b.All() {
		f.Set = append(f.Set, set(i))
	}
	return f
}

func (f Flags) at(i grid.Index) bool { return f.Set[grid.Block{Box: f.Box}.Offset(i)] }

func within(all ...grid.Box) func(grid.Index) bool {
	return func(i grid.Index) bool {
		return slices.ContainsFunc(all, func(b grid.Box) bool { return b.Contains(i) })
	}
}

// shell flags the bricks between two distances from the origin.
func shell(inner, outer float64) func(grid.Index) bool {
	return func(i grid.Index) bool {
		r := math.Sqrt(float64(i[0]*i[0] + i[1]*i[1] + i[2]*i[2]))
		return inner <= r && r < outer
	}
}

func randomBox(rng *rand.Rand) (b grid.Box) {
	for a := range b.Min {
		b.Min[a] = rng.IntN(12) - 12
		b.Max[a] = b.Min[a] + 1 + rng.IntN(20)
	}
	if rng.IntN(4) == 0 {
		b = b.Slab(grid.Y, 0, 1)
	}
	return b
}

func randomFlags(rng *rand.Rand, b grid.Box) Flags {
	r, density := 10*rng.Float64(), math.Pow(rng.Float64(), 3)
	return flagged(b, []func(grid.Index) bool{
		shell(r, r+3),
		within(randomBox(rng), randomBox(rng), randomBox(rng)),
		func(grid.Index) bool { return rng.Float64() < density },
	}[rng.IntN(3)])
}

func randomRule(rng *rand.Rand) Rule {
	return Rule{0.4 + 0.7*rng.Float64(), rng.IntN(30), grid.Index{rng.IntN(4), rng.IntN(4), rng.IntN(6)}}
}

func TestBoxesCoverEachFlagOnceAndKeepTheRule(t *testing.T) {
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 1))
		f, r := randomFlags(rng, randomBox(rng)), randomRule(rng)
		all, covers := clusterSerially(f, r), grid.NewBlock(f.Box)
		for _, b := range all {
			flags, tight, cuttable := 0, grid.Box{}, false
			for i := range b.All() {
				covers.Data[covers.Offset(i)]++
				if f.at(i) {
					flags, tight = flags+1, tight.Union(grid.Box{Min: i, Max: grid.Index{i[0] + 1, i[1] + 1, i[2] + 1}})
				}
			}
			for a, n := range b.Size() {
				cuttable = cuttable || n >= 2*max(r.Shortest[a], 1)
			}
			if tight != b || cuttable && b.Cells() > r.Smallest && float64(flags) < min(r.Efficiency, 1)*float64(b.Cells()) {
				t.Fatalf("seed %d: %v has %d flags in %v, under %+v", seed, b, flags, tight, r)
			}
		}
		for i := range f.Box.All() {
			if n := covers.At(i); n > 1 || n == 0 && f.at(i) {
				t.Fatalf("seed %d: brick %v is in %v boxes", seed, i, n)
			}
		}
		if !slices.IsSortedFunc(all, func(a, b grid.Box) int { return covers.Offset(a.Min) - covers.Offset(b.Min) }) {
			t.Fatalf("seed %d: out of order: %v", seed, all)
		}
	}
}

func TestWhereTheCutsFall(t *testing.T) {
	exact := Rule{Efficiency: 1}
	for _, c := range []struct {
		name        string
		rule        Rule
		flags, want []grid.Box // no want means the flags' own boxes
	}{
		{"nothing", exact, nil, nil},
		{"a hole, however short the sides", Rule{1, 0, grid.Index{9, 9, 9}}, []grid.Box{box(0, 4, 0, 4, -5, -4), box(0, 4, 0, 4, 2, 3)}, nil},
		{"an inflection off the middle", exact, []grid.Box{box(-8, -5, 0, 1, 0, 12), box(-5, 9, 0, 1, 0, 4)}, nil},
		{"x before y", exact, []grid.Box{box(0, 4, 0, 8, 0, 2), box(4, 8, 0, 4, 0, 2)}, nil},
		{"y before z", exact, []grid.Box{box(0, 2, 0, 4, 0, 8), box(0, 2, 4, 8, 0, 4)}, nil},
		{"z if the others are too short", Rule{1, 0, grid.Index{5, 5, 1}}, []grid.Box{box(0, 8, 0, 1, 0, 4), box(0, 4, 0, 1, 4, 8)}, nil},
		{"full enough", Rule{Efficiency: 0.75}, []grid.Box{box(0, 4, 0, 8, 0, 1), box(4, 8, 0, 4, 0, 1)}, []grid.Box{box(0, 8, 0, 8, 0, 1)}},
		{"small enough", Rule{Efficiency: 1, Smallest: 9}, []grid.Box{box(0, 1, 0, 1, 0, 1), box(8, 9, 0, 1, 0, 1)}, []grid.Box{box(0, 9, 0, 1, 0, 1)}},
	} {
		if c.want == nil {
			c.want = c.flags
		}
		if got := clusterSerially(flagged(box(-10, 12, -1, 12, -6, 12), within(c.flags...)), c.rule); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
	if got := clusterSerially(Flags{}, exact); got != nil {
		t.Errorf("no bricks gave %v", got)
	}
}

func usual() Rule { return Rule{0.8, 16, grid.Index{2, 2, 4}} }

func BenchmarkCluster(b *testing.B) {
	for _, r := range []int{16, 50} {
		f := flagged(box(-r, r, -r, r, -r, r), shell(0.6*float64(r), 0.95*float64(r)))
		b.Run(fmt.Sprint("bricks=", len(f.Set)), func(b *testing.B) {
			var all []grid.Box
			for b.Loop() {
				all = clusterSerially(f, usual())
			}
			var s signature
			s.measure(f.Box, f.runs())
			covered, rows := 0, 0
			for _, c := range all {
				covered, rows = covered+c.Cells(), rows+c.Cells()/c.Size()[grid.Z]
			}
			b.ReportMetric(float64(len(all)), "boxes")
			b.ReportMetric(float64(s.flags())/float64(covered), "efficiency")
			b.ReportMetric(float64(covered)/float64(rows), "bricks/row")
		})
	}
}
