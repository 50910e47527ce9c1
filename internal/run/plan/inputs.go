package plan

import (
	"cmp"
	"context"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/model/earth"
	"rtm.example/rtm/internal/run/crosscheck"
	"rtm.example/rtm/internal/sys/watch"
	"rtm.example/rtm/rtm/config"
)

// readInputs scans the model, indexes the shots, and checks them against each other and the keys.
func (p *Plan) readInputs(ctx context.Context, c config.Config, threads int) (err error) {
	p.ModelFiles = stampModelFiles(c.Model)
	p.Earth, err = loadModel(ctx, c, threads)
	if err != nil {
		return err
	}
	if err := crosscheck.RunOnGrid(ctx, crosscheck.Inputs{Config: c, Earth: &p.Earth}); err != nil {
		return err
	}
	p.Survey, err = indexShots(ctx, c, p.Earth.Volume.Grid)
	if err != nil {
		return err
	}
	p.Survey.Thin(c.Data.ShotStep)
	inputs := crosscheck.Inputs{
		Config: c, Modelling: p.Task == Model, Headers: p.Survey.Headers, Earth: &p.Earth, Survey: p.Survey,
	}
	p.Doubts, err = crosscheck.Run(ctx, inputs)
	p.Summary.Warnings = slices.Concat(p.Earth.Warnings, p.Survey.Warnings, p.Doubts)
	return err
}

// CrossCheck reads the model, the shots and any wavelet file, and compares them as a run would. It
// returns the warnings of package crosscheck, and the error with which the inputs are refused.
func CrossCheck(ctx context.Context, c config.Config, threads int) ([]string, error) {
	var p Plan
	if err := p.readInputs(ctx, c, threads); err != nil {
		return p.Doubts, err
	}
	if c.Source.File() == "" { // The checks of the keys have covered a wavelet that has no file.
		return p.Doubts, nil
	}
	return p.Doubts, p.makeWavelet(ctx, c)
}

// indexShots returns the shots that data.shots selects, from [survey] or from data.files.
func indexShots(ctx context.Context, c config.Config, model grid.Grid) (*survey.Survey, error) {
	if c.Survey == nil {
		return survey.Index(ctx, survey.OptionsOf(c.Data), model)
	}
	layout := survey.Layout{
		Sources:   survey.Array(c.Survey.Sources),
		Receivers: survey.Array(c.Survey.Receivers),
		Duration:  c.Survey.Duration,
		Interval:  c.Survey.Interval,
	}
	return survey.Regular(layout, c.Data.Shots, model)
}

// loadModel scans the earth model, with what the tables other than [model] say about it.
func loadModel(ctx context.Context, c config.Config, threads int) (earth.Model, error) {
	loader := earth.Loader{
		MaxDepth: c.Propagation.MaxDepth,
		Datum:    c.Data.Datum,
		Stations: func(g grid.Grid, receiver, source func(grid.Point)) error {
			return visitStations(ctx, c.Data, g, receiver, source)
		},
	}
	return loader.Load(ctx, c.Model, threads)
}

// visitStations calls receiver and source with the position of each station in data.files. It ignores
// data.shots, so that runs on parts of a survey derive the same topography from their stations.
func visitStations(ctx context.Context, d config.Data, g grid.Grid, receiver, source func(grid.Point)) error {
	options := survey.OptionsOf(d)
	options.Shots = "all"
	if options.Reciprocal {
		receiver, source = source, receiver
	}
	all, err := survey.Index(ctx, options, g)
	if err != nil {
		return err
	}
	for i := range all.Shots {
		gather, err := all.Geometry(i)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		source(gather.Source)
		for _, t := range gather.Traces {
			receiver(t.Receiver)
		}
		reportHeadersRead(ctx, len(gather.Traces))
	}
	return nil
}

// reportHeadersRead counts that many trace headers as progress, so that a long scan is not taken for
// a rank that has hung.
func reportHeadersRead(ctx context.Context, traces int) {
	const headerBytes = 240
	watch.From(ctx).Advance(0, headerBytes*traces)
}
