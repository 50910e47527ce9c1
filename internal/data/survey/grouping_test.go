package survey_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/io/segy"
)

func TestNearbySourcePositionsAreOneShotUnlessTheyAreALineOfShots(t *testing.T) {
	t.Chdir(t.TempDir())
	spread := func(record int, sources []int, moving bool) (traces []fields) {
		for i, x := range sources {
			for channel := range 8 {
				receiver := 100 + 50*channel
				if moving {
					receiver += i
				}
				traces = append(traces, trace(record, x, receiver))
			}
		}
		return traces
	}
	for name, c := range map[string]struct {
		traces []fields
		want   []float64
	}{
		"a wobble":                           {spread(1, []int{510, 512, 514}, true), []float64{512}},
		"a number used twice, each wobbling": {spread(1, []int{500, 502, 525, 527}, true), []float64{501, 526}},
		"two shots into the same receivers":  {spread(1, []int{500, 503}, false), []float64{500, 503}},
		"a dense line with no numbers":       {spread(0, []int{500, 508, 516, 524, 532, 540}, true), []float64{500, 508, 516, 524, 532, 540}},
		"a wide wobble":                      {spread(1, []int{494, 500, 506}, true), []float64{500}},
		"a stray trace":                      {append(spread(1, []int{500, 500}, true), trace(1, 517, 900)), []float64{501}},
		"two records":                        {append(spread(1, []int{500}, true), spread(2, []int{501}, true)...), []float64{500, 501}},
	} {
		for seed := range uint64(3) {
			rand.New(rand.NewPCG(seed, 0)).Shuffle(len(c.traces), func(i, j int) { c.traces[i], c.traces[j] = c.traces[j], c.traces[i] })
			s := index(t, survey.Options{Files: save(t, "shots.sgy", c.traces...)}, section())
			var got []float64
			traces := 0
			for i, shot := range s.Shots {
				got, traces = append(got, shot.Source[grid.X]), traces+len(read(t, s, i).Traces)
			}
			if !slices.Equal(got, c.want) || traces != len(c.traces) {
				t.Errorf("%s: the sources are at %v, with %d of %d traces; want %v", name, got, traces, len(c.traces), c.want)
			}
		}
	}
}

func TestANodeWhoseDepthWobblesIsOneGather(t *testing.T) {
	t.Chdir(t.TempDir())
	var traces []fields
	for i := range 9 {
		traces = append(traces, trace(i+1, 100+25*i, 500, fields{segy.ReceiverElevation: -200 - i%3}))
	}
	o := survey.Options{Files: save(t, "nodes.sgy", traces...)}
	o.Reciprocal = true
	if s := index(t, o, section()); len(s.Shots) != 1 || s.Shots[0].Source[grid.Z] != 201 || len(read(t, s, 0).Traces) != 9 {
		t.Errorf("the gathers are %+v", s.Shots)
	}
}
