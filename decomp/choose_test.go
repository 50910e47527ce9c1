package decomp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/decomp"
)

// shots returns shots of 1000 steps on a cube, which take those times on one rank.
func shots(seconds ...float64) []decomp.Shot {
	var all []decomp.Shot
	for _, s := range seconds {
		all = append(all, decomp.Shot{Domain: block(400, 400, 400), Seconds: s, Steps: 1000})
	}
	return all
}

// holding refuses pieces of a domain that have more than that many cells.
func holding(d decomp.Domain, cells int) func(decomp.Cuts) error {
	return func(c decomp.Cuts) error {
		if n := d.Largest(c).Cells(); n > cells {
			return fmt.Errorf("a piece has %d cells", n)
		}
		return nil
	}
}

func TestChooseFinishesFirst(t *testing.T) {
	narrow := decomp.Shot{Domain: block(16, 1, 8), Seconds: 1, Steps: 1000}
	for name, c := range map[string]struct {
		net      racks
		job      decomp.Job
		size     int
		from, to float64
	}{
		"a shot for each rank":      {dealt(4, 1, 1), decomp.Job{Shots: shots(100, 100, 100, 100)}, 1, 100, 100},
		"the costliest go first":    {dealt(2, 1, 1), decomp.Job{Shots: shots(50, 50, 100)}, 1, 100, 100},
		"a lone shot takes all":     {dealt(4, 1, 1), decomp.Job{Shots: shots(100)}, 4, 25, 28},
		"no rank idles at the end":  {dealt(4, 1, 1), decomp.Job{Shots: shots(100, 100, 100, 100, 100, 100)}, 2, 150, 160},
		"a near tie stays whole":    {dealt(2, 1, 1), decomp.Job{Shots: shots(100, 97)}, 1, 100, 100},
		"a hidden exchange is free": {dealt(2, 2, 2), decomp.Job{Shots: shots(100)}, 2, 50, 54},
		"a slow link is avoided":    {dealt(4, 2, 2), decomp.Job{Shots: shots(10)}, 2, 5, 5.4},
		"a slow link is paid for":   {dealt(2, 2, 2), decomp.Job{Shots: shots(10), RanksPerShot: 2}, 2, 25.6, 27},
		"every shot must fit":       {dealt(4, 1, 1), decomp.Job{Shots: append(shots(100), narrow)}, 2, 50, 54},
		"memory forces a split":     {dealt(4, 1, 1), decomp.Job{Shots: shots(100, 100, 100, 100), Memory: holding(block(400, 400, 400), 40e6)}, 2, 100, 108},
	} {
		got, err := decomp.Choose(c.net, c.job)
		if err != nil || got.Cuts.Pieces() != c.size || got.Seconds < c.from || got.Seconds > c.to {
			t.Errorf("%s: got %v in %g s, error %v; want %d pieces in %g to %g s", name, got.Cuts, got.Seconds, err, c.size, c.from, c.to)
		}
	}
}

func TestRefusalsNameWhatWorks(t *testing.T) {
	cube, strip := block(400, 400, 400), []decomp.Shot{{Domain: block(32, 1, 8), Seconds: 1, Steps: 10}}
	for want, job := range map[string]decomp.Job{
		"= 5: that does not divide the 12 ranks; use 4 or 6,":   {Shots: shots(1), RanksPerShot: 5},
		"= 24: that does not divide the 12 ranks; use 12,":      {Shots: shots(1), RanksPerShot: 24},
		"= -1: that does not divide the 12 ranks; use 1,":       {Shots: shots(1), RanksPerShot: -1},
		"thicker than the stencil; use 4,":                      {Shots: strip, RanksPerShot: 12},
		"= 2: a piece has 32000000 cells; use 4,":               {Shots: shots(1), RanksPerShot: 2, Memory: holding(cube, 16e6)},
		"no other value fits in memory":                         {Shots: shots(1), RanksPerShot: 2, Memory: holding(cube, 1)},
		"fits in memory on 12 ranks; with 4: a piece has 64 ce": {Shots: strip, Memory: holding(strip[0].Domain, 1)},
		"at least one shot":                                     {},
	} {
		if _, err := decomp.Choose(dealt(12, 1, 1), job); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func hugeJob() (racks, decomp.Job) {
	d := block(1200, 1200, 1000)
	return dealt(150000, 18750, 625), decomp.Job{Shots: slices.Repeat([]decomp.Shot{{Domain: d, Seconds: 20000, Steps: 20000}}, 10000)}
}

func TestAHugeMachineKeepsEveryRankBusyUnderItsLeaf(t *testing.T) {
	got, err := decomp.Choose(hugeJob())
	if err != nil || len(got.Groups) != 10000 || got.Bottleneck.Kind != "leaf switch" {
		t.Errorf("got %d groups of %v over %+v, error %v", len(got.Groups), got.Cuts, got.Bottleneck, err)
	}
}

func BenchmarkChoose(b *testing.B) {
	for _, size := range []int{0, 150000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			net, job := hugeJob()
			job.RanksPerShot = size
			for b.Loop() {
				if _, err := decomp.Choose(net, job); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func ExampleChoose() {
	shot := decomp.Shot{Domain: block(600, 400, 300), Seconds: 900, Steps: 8000}
	choice, _ := decomp.Choose(dealt(8, 2, 1), decomp.Job{Shots: []decomp.Shot{shot, shot}})
	fmt.Println(choice.Cuts, choice.Groups, choice.Bottleneck.Kind)
	// Output: 2 × 2 × 1 [[0 2 4 6] [1 3 5 7]] memory
}
