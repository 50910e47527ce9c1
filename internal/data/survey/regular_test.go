package survey_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
)

// block is 1000 by 600 m, and 500 m deep.
func block(f grid.Frame) grid.Grid {
	return grid.Grid{Dims: 3, Shape: grid.Index{101, 61, 51}, Spacing: grid.Point{10, 10, 10}, Frame: f}
}

func streamer() survey.Layout {
	return survey.Layout{
		Sources:   survey.Array{First: []float64{200, 10}, Step: []float64{300}, Count: []int{4}},
		Receivers: survey.Array{First: []float64{-100, 12}, Step: []float64{-50}, Count: []int{5}, Moving: true},
		Duration:  0.7, Interval: 0.002,
	}
}

func TestRegularLineIsMeasuredAsTheModelIs(t *testing.T) {
	for frame, source := range map[grid.Frame]grid.Point{grid.Aligned(grid.Point{50, 7000, 0}): {150, 0, 10}, oblique(): {200, 0, 30}} {
		model := section()
		model.Frame = frame
		s, err := survey.Regular(streamer(), "1,4", model)
		must(t, err)
		g := read(t, throughGob(t, s), 0)
		last := g.Traces[len(g.Traces)-1]
		if len(s.Shots) != 1 || len(s.Warnings) != 1 || !near(g.Source, source) || !near(last.Receiver, grid.Point{0, 0, source[grid.Z] + 2}) || last.Count != 351 {
			t.Errorf("%d shots, warnings %q, gather %+v", len(s.Shots), s.Warnings, g)
		}
	}
}

func TestRegularReceiversAgreeWithTestingEachOne(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 200 {
		model := block([]grid.Frame{oblique(), grid.Aligned(oblique().Origin)}[trial%2])
		source := model.Frame.Map(grid.Point{1000 * random.Float64(), 600 * random.Float64(), 30})
		step := []float64{200*random.Float64() - 100, 200*random.Float64() - 100}
		receivers := survey.Array{First: []float64{-7 * step[0], -4 * step[1], 15}, Step: step, Count: []int{20, 9}, Moving: true}
		var want []grid.Point
		for k := range 20 * 9 {
			p := model.Frame.Local(grid.Point{source[0] + float64(k/9-7)*step[0], source[1] + float64(k%9-4)*step[1], 15})
			if p[0] > -1 && p[0] < 1001 && p[1] > -1 && p[1] < 601 {
				want = append(want, grid.Point{max(0, min(p[0], 1000)), max(0, min(p[1], 600)), p[2]})
			}
		}
		sources := survey.Array{First: source[:], Step: []float64{0, 0}, Count: []int{1, 1}}
		s, err := survey.Regular(survey.Layout{Sources: sources, Receivers: receivers, Duration: 1, Interval: 0.004}, "all", model)
		must(t, err)
		shot := s.Shots[0]
		low, high := shot.Source, shot.Source
		for _, p := range want {
			for a := range p {
				low[a], high[a] = min(low[a], p[a]), max(high[a], p[a])
			}
		}
		same := slices.EqualFunc(read(t, s, 0).Traces, want, func(t survey.Trace, p grid.Point) bool { return near(t.Receiver, p) })
		if !same || shot.Traces != len(want) || !near(shot.Low, low) || !near(shot.High, high) {
			t.Fatalf("trial %d: got %+v, want %d traces from %v to %v", trial, shot, len(want), low, high)
		}
	}
}

func TestABillionTracesAreCountedWithoutListingThem(t *testing.T) {
	s, err := survey.Regular(survey.Layout{
		Sources:   survey.Array{First: []float64{0, 0, 5}, Step: []float64{5, 2}, Count: []int{100, 100}},
		Receivers: survey.Array{First: []float64{0, 0, 5}, Step: []float64{1, 1}, Count: []int{400, 250}, Moving: true},
		Duration:  8, Interval: 0.004,
	}, "all", block(grid.Aligned(grid.Point{})))
	must(t, err)
	if last := s.Shots[len(s.Shots)-1]; last.Number != 10_000 || last.Preceding+last.Traces != 1e9 || last.High != (grid.Point{894, 447, 5}) {
		t.Errorf("the last shot is %+v", last)
	}
}

func TestBadLayoutsAreRefused(t *testing.T) {
	for words, change := range map[string]func(*survey.Layout){
		"survey.interval is 0":     func(l *survey.Layout) { l.Interval = 0 },
		"survey.duration is -1":    func(l *survey.Layout) { l.Duration = -1 },
		"survey.sources|moving":    func(l *survey.Layout) { l.Sources.Moving = true },
		"survey.receivers|2D":      func(l *survey.Layout) { l.Receivers.First = []float64{0, 0, 0} },
		"count = [0]":              func(l *survey.Layout) { l.Sources.Count[0] = 0 },
		"step = [0]":               func(l *survey.Layout) { l.Receivers.Step[0] = 0 },
		"outside|survey.receivers": func(l *survey.Layout) { l.Receivers.First[1] = 600 },
		"3 m above":                func(l *survey.Layout) { l.Sources.First[1] = -3 },
	} {
		l := streamer()
		change(&l)
		_, err := survey.Regular(l, "all", section())
		wantError(t, err, words)
	}
	_, err := survey.Regular(streamer(), "5", section())
	wantError(t, err, "number 5|from 1 to 4")
}
