package survey

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
)

// A Probe is one open file, whose headers it decodes as [Index] does. It needs no model, and so
// serves to inspect a file before there is a run.
type Probe struct {
	*segy.File
	// Statistics sums up the file, and the traces that were passed to [Probe.Count].
	Statistics HeaderStatistics
	survey     Survey
}

// OpenProbe opens a file with the options that concern headers. It ignores o.Reciprocal, so sources
// stay sources.
func OpenProbe(path string, o Options) (*Probe, error) {
	depths, err := depthsOf(o)
	if err != nil {
		return nil, err
	}
	o.Reciprocal = false
	f, err := o.open(path, nil)
	if err != nil {
		return nil, err
	}
	statistics, err := statisticsOfFile(f)
	if err != nil {
		f.Close()
		return nil, err
	}
	return &Probe{File: f, Statistics: statistics, survey: Survey{Reading: o.Reading, Depths: depths}}, nil
}

// Stations returns the map positions of a trace's source and receiver, and whether the trace would
// be used.
func (p *Probe) Stations(trace int, h *segy.Header) (source, receiver grid.Point, used bool) {
	info := p.survey.decodeHeader(p.File, trace, h)
	return info.source, info.receiver, info.status == usable
}

// Count is [Probe.Stations], and also adds a trace that would be used to p.Statistics.
func (p *Probe) Count(trace int, h *segy.Header) (source, receiver grid.Point, used bool) {
	info := p.survey.decodeAndCount(p.File, trace, h, &p.Statistics)
	return info.source, info.receiver, info.status == usable
}

// Start returns the time of a trace's first sample in seconds, after data.statics.
func (p *Probe) Start(h *segy.Header) float64 { return p.survey.startOf(h) }

// Metres returns the unit of the file's lengths in metres, after data.length_units.
func (p *Probe) Metres() float64 { return p.survey.unitLength(p.File) }

// Scalar returns the scalar of a trace's map coordinates, after data.coordinate_scalar.
func (p *Probe) Scalar(h *segy.Header) segy.Scalar { return p.survey.coordinateScalar(h) }
