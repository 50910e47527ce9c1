package survey_test

import (
	"path/filepath"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
)

func TestAShotHasTheSameAreaInEveryPartOfTheSurvey(t *testing.T) {
	var traces []fields
	for i, x := range []int{100, 200, 300, 300, 400, 600, 700} {
		traces = append(traces, trace(i+1, x, 50))
	}
	files := save(t, filepath.Join(t.TempDir(), "line.sgy"), traces...)
	want := []float64{100, 100, 50, 50, 150, 150, 100}
	for shots, step := range map[string]int{"all": 1, "3,5": 1, "2-7": 2} {
		s := index(t, survey.Options{Files: files, Shots: shots}, section())
		s.Thin(step)
		s.MeasureShots(80)
		for _, shot := range throughGob(t, s).Shots {
			if shot.Area != want[shot.Number-1] {
				t.Errorf("among %s, shot %d stands for %g m, want %g", shots, shot.Number, shot.Area, want[shot.Number-1])
			}
		}
	}
}

func TestNeighboursTakeTheAreaOfATraceOfZeros(t *testing.T) {
	var g survey.Gather
	for i, sample := range []float32{1, 1, 1, 0, 1, 1, 1} {
		g.Traces = append(g.Traces, survey.Trace{Receiver: grid.Point{20 * float64(i)}, Samples: []float32{0, sample}})
	}
	s, live := g.Spread(2, 80)
	if !slices.Equal(live, []int{0, 1, 2, 4, 5, 6}) || s.Patches[2].Area != 30 {
		t.Errorf("the traces %v have the patches %v", live, s.Patches)
	}
}
