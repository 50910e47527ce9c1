package engine

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"

	"rtm.example/rtm/internal/data/survey"
)

func TestTheNextShotIsReadWhileTheCurrentOneRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var begun []int
		disk, unreadable := make(chan error, 1), errors.New("unreadable")
		a := readahead{read: func(shot int) (*survey.Gather, error) {
			begun = append(begun, shot)
			return &survey.Gather{Edits: survey.Edits{NotFinite: shot}}, <-disk
		}}
		step := func(shot int, outcome error, want ...int) {
			t.Helper()
			disk <- outcome
			g, err := a.take(shot)
			synctest.Wait()
			if !errors.Is(err, outcome) || g.NotFinite != shot || !slices.Equal(begun, want) {
				t.Errorf("shot %d: got that of %d and %v, with reads of %v; want %v", shot, g.NotFinite, err, begun, want)
			}
		}
		a.setNext(8)
		step(7, nil, 7, 8)
		a.setNext(9)
		step(8, unreadable, 7, 8, 9)
		disk <- nil // Shot 9 is read, but is given up before its traces are taken.
		step(3, nil, 7, 8, 9, 3)
	})
}
