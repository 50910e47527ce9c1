package survey

import (
	"cmp"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
)

// A Probe is one open file, whose headers it reads as [Index] does, with no model to judge them by.
type Probe struct {
	*segy.File
	survey Survey
}

// OpenProbe opens a file with the options that concern headers. Sources stay sources, whatever o.Reciprocal is.
func OpenProbe(path string, o Options) (_ *Probe, err error) {
	p := &Probe{survey: Survey{Files: []string{path}, Reading: o.Reading}}
	p.survey.Reciprocal = false
	if p.survey.Depths, err = depthsOf(o); err == nil {
		p.File, err = p.survey.open(0)
	}
	return p, err
}

// Stations returns a trace's source and receiver as map x, map y and depth, and whether the trace is used.
func (p *Probe) Stations(h *segy.Header) (source, receiver grid.Point, used bool) {
	r := p.survey.decode(p.File, h)
	return r.source, r.receiver, r.fate == usable
}

// Metres returns the length of the file's unit.
func (p *Probe) Metres() float64 { return cmp.Or(p.survey.UnitLength, p.UnitLength()) }

// Scalar returns the scalar of a trace's map coordinates.
func (p *Probe) Scalar(h *segy.Header) segy.Scalar { return p.survey.coordinateScalar(h) }
