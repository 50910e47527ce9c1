// Package preview draws a plan, so that a wrong delay, unit or datum shows before any time is spent.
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

// A scene is a plan and the one shot of it that is shown.
type scene struct {
	*plan.Plan
	model  *earth.Reader
	shot   int
	gather *survey.Gather // its traces have no samples if the survey is only laid out
}

// Figure draws the survey over the model, and the shot with a field record number, or the middle one.
func Figure(p *plan.Plan, number *int, title string) (f picture.Figure, err error) {
	shots := p.Survey.Shots
	s := scene{Plan: p, shot: len(shots) / 2}
	if number != nil {
		if s.shot = slices.IndexFunc(shots, func(s survey.Shot) bool { return s.Number == *number }); s.shot < 0 {
			return f, fmt.Errorf("-shot %d is not among the %d shots of this run, numbered from %d to %d; choose one of them",
				*number, len(shots), shots[0].Number, shots[len(shots)-1].Number)
		}
	}
	if s.gather, err = p.Survey.Read(s.shot); err != nil {
		return f, err
	}
	if s.model, err = p.Earth.Open(); err != nil {
		return f, err
	}
	defer func() { err = errors.Join(err, s.model.Close()) }()
	kind := map[bool]string{false: "shot", true: "receiver gather"}[p.Survey.Reciprocal]
	f = picture.Figure{Title: fmt.Sprintf("%s, %s %d", title, kind, shots[s.shot].Number), Notes: slices.Clone(p.Summary.Warnings)}
	row, err := s.overModel()
	if f.Rows = append(f.Rows, row); err != nil || p.Survey.Layout != nil {
		return f, err
	}
	if len(p.WithinOffsets(s.gather).Traces) == 0 {
		f.Notes = append(f.Notes, "This shot has no finite trace within data.offsets; choose another with -shot.")
		return f, nil
	}
	rows, err := s.records()
	f.Rows = append(f.Rows, rows...)
	return f, err
}
