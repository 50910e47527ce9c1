// Package plan turns a configuration into a checked, immutable plan. Whatever
// can be known to be wrong before propagating is refused here.
package plan

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"rtm.example/rtm/decomp"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/directwave"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/model/earth"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/internal/wave/replay"
	"rtm.example/rtm/rtm/config"
	"rtm.example/rtm/rtm/result"
)

// A Task is what a plan is for.
type Task int

// The tasks.
const (
	Migrate Task = iota
	Model
	Preview // of a migration, whose traces need not exist yet
)

// A Plan is all that a rank needs to run any shot. It can be sent with gob.
type Plan struct {
	Task            Task
	Earth           earth.Model
	ModelFiles      []FileStamp // of the model's files
	Survey          *survey.Survey
	Scheme          physics.Scheme
	Wavelet         signal.Wavelet
	LowPassedRicker bool // the wavelet is a Ricker that is low-passed
	Dispersion      signal.Dispersion
	Band            signal.Band // of the traces
	Conditioning    signal.Conditioning
	AutoMute        bool // the first arrivals are muted, in place of the Conditioning's Mute
	Aperture        Aperture
	DirectWave      *directwave.Arrival // as the traces hold it; nil if they hold none
	ImagedCells     grid.Box            // the cells that are imaged
	ShotOutputs     ShotOutputs
	ActiveRegions   bool           // steps skip the cells that cannot matter
	Manifest        stack.Manifest // of the stack that is wanted
	ImageGrid       grid.Grid      // on which shots are stacked
	OutputGrid      grid.Grid      // on which the image is written
	ConditionName   string         // the name of the imaging condition
	Mirror          *Mirror        // nil without imaging.mirror

	Resumed             []int // the survey's index of each of the manifest's shots
	Queue               []int // the shots still to do, costliest first
	Placement           decomp.Placement
	Replay              replay.Method
	ScratchDir          string
	DeviceWords         int     // of device memory on each rank
	UnsavedTileBytes    int     // bytes of unsaved tiles that a rank may hold
	PropagationsPerShot float64 // the work of a shot, in propagations
	HeapLimit           int     // bytes that the Go heap should stay under

	Summary result.Plan
}

// Make checks the inputs and outputs, and discretises. Its errors are all bad input.
// The plan is complete after Schedule.
func Make(ctx context.Context, task Task, c config.Config, threads int) (*Plan, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	if task == Migrate && c.Survey != nil {
		return nil, errors.New("[survey] holds no traces to migrate; make them with `rtm model`, and name its output.shots in data.files instead")
	}
	if err := checkOutputs(task, c); err != nil {
		return nil, err
	}
	p := &Plan{Task: task, ActiveRegions: c.Compute.ActiveRegions}
	if err := p.read(ctx, c, threads); err != nil {
		return nil, err
	}
	if err := p.checkBearing(c.Model); err != nil {
		return nil, err
	}
	if err := p.condition(c); err != nil {
		return nil, err
	}
	if err := p.discretise(c); err != nil {
		return nil, err
	}
	if err := p.checkRecords(); err != nil {
		return nil, err
	}
	if p.ImagedCells = p.Scheme.Grid.Box(); task == Model {
		p.Manifest = p.manifest(c, nil)
		return p, cmp.Or(p.Survey.ChooseRecords(c.Output.Shots, c.Output.ShotsByteOrder), p.countTraces(ctx))
	}
	var err error
	if p.OutputGrid, err = OutputGrid(p.ImageGrid, c.Output); err != nil {
		return nil, err
	}
	if err := p.planImaging(c); err != nil {
		return nil, err
	}
	if err := p.aim(c.Imaging.Window); err != nil {
		return nil, err
	}
	p.ShotOutputs = viewsOf(c.Output)
	p.ActiveRegions = p.ActiveRegions && p.ShotOutputs.SnapshotDir == "" // those show whole wavefields
	if err := p.judgeDirectWave(ctx, c); err != nil {
		return nil, err
	}
	return p, cmp.Or(p.checkViews(), p.countTraces(ctx))
}

// read scans the model and indexes the shots.
func (p *Plan) read(ctx context.Context, c config.Config, threads int) (err error) {
	d := c.Data
	p.ModelFiles = stamps(c.Model)
	if p.Earth, err = setting(ctx, c).Load(ctx, c.Model, threads); err != nil {
		return err
	}
	vp := p.Earth.Volume
	if s := c.Survey; s != nil {
		layout := survey.Layout{Sources: survey.Array(s.Sources), Receivers: survey.Array(s.Receivers), Duration: s.Duration, Interval: s.Interval}
		p.Survey, err = survey.Regular(layout, d.Shots, vp.Grid)
	} else {
		p.Survey, err = survey.Index(ctx, survey.OptionsOf(d), vp.Grid)
	}
	if err != nil {
		return err
	}
	p.Survey.Thin(d.ShotStep)
	p.Summary.Warnings = slices.Concat(p.Earth.Warnings, p.Survey.Warnings)
	return p.checkSources(c.Model)
}
