// Package preview draws a plan, so that a wrong delay, unit or datum shows before any time is spent
// on migrating. It implements rtm plan -plot.
//
// The picture has three rows: the survey over the velocity model (model.go), one shot before and
// after conditioning (traces.go), and the wavelet compared with that shot (wavelet.go).
package preview

import (
	"errors"
	"fmt"
	"slices"

	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/model/earth"
	"rtm.example/rtm/internal/plot/picture"
	"rtm.example/rtm/internal/run/plan"
)

// A shotPreview holds a plan, and the one shot of it that is drawn.
type shotPreview struct {
	*plan.Plan
	model *earth.Reader
	// shot is an index into the survey's shots.
	shot int
	// gather holds the shot's traces. They have no samples if [survey] gives only their geometry.
	gather *survey.Gather
	// axis places those traces across a plot.
	axis traceAxis
}

// Figure draws the survey over the model, and then one shot. The number is that shot's field record
// number, and nil stands for the middle shot.
func Figure(p *plan.Plan, number *int, title string) (f picture.Figure, err error) {
	shot, err := findShot(p.Survey.Shots, number)
	if err != nil {
		return f, err
	}
	gather, err := p.Survey.Read(shot)
	if err != nil {
		return f, err
	}
	model, err := p.Earth.Open()
	if err != nil {
		return f, err
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	return shotPreview{Plan: p, model: model, shot: shot, gather: gather}.figure(title)
}

// findShot returns the index of the shot with that number, or of the middle shot if it is nil.
func findShot(shots []survey.Shot, number *int) (int, error) {
	if number == nil {
		return len(shots) / 2, nil
	}
	i := slices.IndexFunc(shots, func(s survey.Shot) bool { return s.Number == *number })
	if i < 0 {
		return 0, fmt.Errorf("-shot %d is not among the %d shots of this run, numbered from %d to %d; "+
			"choose one of them", *number, len(shots), shots[0].Number, shots[len(shots)-1].Number)
	}
	return i, nil
}

func (s shotPreview) figure(title string) (picture.Figure, error) {
	kind := "shot"
	if s.Survey.Reciprocal {
		kind = "receiver gather"
	}
	f := picture.Figure{
		Title: fmt.Sprintf("%s, %s %d", title, kind, s.Survey.Shots[s.shot].Number),
		Notes: slices.Clone(s.Summary.Warnings),
	}
	row, err := s.modelRow()
	if err != nil {
		return f, err
	}
	f.Rows = append(f.Rows, row)
	if s.Survey.Layout != nil { // The survey has not been shot, so there are no samples to draw.
		return f, nil
	}
	if len(s.WithinOffsets(s.gather).Traces) == 0 {
		f.Notes = append(f.Notes, "This shot has no finite trace within data.offsets; choose another with -shot.")
		return f, nil
	}
	s.axis = s.chooseAxis()
	rows, err := s.traceRows()
	f.Rows = append(f.Rows, rows...)
	return f, err
}
