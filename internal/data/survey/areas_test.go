package survey_test

import (
	"path/filepath"
	"testing"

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
