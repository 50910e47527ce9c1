package plan

import (
	"fmt"
	"maps"

	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/model/earth"
	"rtm.example/rtm/rtm/config"
)

// The components of a stack.
const (
	Image = iota
	Illumination
	Gathers // only with [gathers]
)

// manifest describes the stack of this run. Its fingerprint holds every setting
// that changes a shot's image, in words that must stay the same in later releases.
// Each shot's own traces and geometry are in its digest.
func (p *Plan) manifest(c config.Config) stack.Manifest {
	m := stack.Manifest{
		Grid:        p.Scheme.Grid,
		Components:  []string{Image: "image", Illumination: "illumination"},
		Surface:     p.Earth.Surface,
		Lines:       p.Earth.Volume.Lines,
		Fingerprint: settings(c),
	}
	maps.Copy(m.Fingerprint, modelSettings(p.Earth))
	m.Fingerprint["propagation.max_frequency"] = fmt.Sprint(p.Band.Limit)
	m.Fingerprint["propagation.time_step"] = fmt.Sprint(p.Scheme.Step)
	if c.Source.File() != "" {
		m.Fingerprint["source.wavelet"] = p.Wavelet.Name // by its content, since the file may move
	}
	return m
}

// modelSettings returns the part of the fingerprint that the model's files decide.
func modelSettings(m earth.Model) map[string]string {
	set := m.Fingerprint()
	set["model.vp"] = fmt.Sprintf("%.0f to %.0f m/s with the digest %.16s", m.Min, m.Max, m.Digest)
	return set
}

// settings returns the part of the fingerprint that the keys alone decide. A key that is missing from it is unset.
func settings(c config.Config) map[string]string {
	d, s := c.Data, c.Source
	set := map[string]string{
		"data.datum":                        fmt.Sprint(d.Datum),
		"data.elevations":                   d.Elevations,
		"data.source_depth":                 orElse(d.SourceDepth, "from the headers"),
		"data.receiver_depth":               orElse(d.ReceiverDepth, "from the headers"),
		"data.mute":                         "auto",
		"data.bandpass":                     fmt.Sprint(d.Bandpass),
		"source.wavelet":                    s.Wavelet,
		"source.peak_frequency":             fmt.Sprint(s.PeakFrequency),
		"source.delay":                      fmt.Sprint(s.Delay),
		"propagation.order":                 fmt.Sprint(c.Propagation.Order),
		"propagation.free_surface":          fmt.Sprint(c.Propagation.FreeSurface),
		"propagation.dispersion_correction": fmt.Sprint(c.Propagation.DispersionCorrection),
		"imaging.condition":                 c.Imaging.Condition,
		"imaging.phase":                     c.Imaging.Phase,
		"imaging.aperture":                  orElse(c.Imaging.Aperture, "auto"),
	}
	note := func(key string, isSet bool, value any) {
		if isSet {
			set[key] = fmt.Sprint(value)
		}
	}
	note("data.mute", d.Mute != nil, d.Mute)
	note("data.offsets", d.Offsets != nil, d.Offsets)
	note("data.time_gain", d.TimeGain != 0, d.TimeGain)
	note("data.polarity", d.Polarity == "reversed", d.Polarity)
	note("data.edge_taper", d.EdgeTaper != 0, d.EdgeTaper)
	note("data.end_taper", d.EndTaper == nil || *d.EndTaper != 0, orElse(d.EndTaper, "auto"))
	note("data.point_source", d.PointSource, true)
	note("data.max_time", d.MaxTime != nil, orElse(d.MaxTime, ""))
	note("data.gather", d.Gather != "shot", d.Gather)
	note("data.length_units", d.LengthUnits != "auto", d.LengthUnits)
	note("data.coordinate_scalar", d.CoordinateScalar != nil, orElse(d.CoordinateScalar, ""))
	if d.Select != nil {
		set["data.select"] = fmt.Sprintf("byte %d, size %d, values %v", d.Select.Byte, d.Select.Size, d.Select.Values)
	}
	for name, p := range d.Headers {
		set["data.headers."+name] = fmt.Sprintf("byte %d, size %d", p.Byte, p.Size)
	}
	note("source.corners", len(s.Corners) > 0, s.Corners)
	note("source.minimum_phase", s.MinimumPhase, true)
	note("source.align", s.Align != "peak", s.Align)
	note("imaging.window", len(c.Imaging.Window) > 0, c.Imaging.Window)
	note("imaging.mirror", c.Imaging.Mirror, true)
	return set
}

// orElse writes an optional value, or what stands for its absence.
func orElse[T any](value *T, absent string) string {
	if value == nil {
		return absent
	}
	return fmt.Sprint(*value)
}

// Stacked returns the index in the survey of each saved shot. It refuses one that the survey does not hold,
// or that would be migrated differently today.
func (p *Plan) Stacked(saved []stack.Shot, folder string) ([]int, error) {
	index := p.shotIndex()
	shots := make([]int, len(saved))
	for i, s := range saved {
		if why := p.outdated(s, index); why != "" {
			return nil, fmt.Errorf("%s holds shot %d, which %s. Its state is kept, and `rtm stack` opens it; finish it with the rtm that began it, or start afresh with -discard-state",
				folder, s.Number, why)
		}
		var ok bool
		if shots[i], ok = index.find(s); !ok {
			return nil, fmt.Errorf("%s holds shot %d (%s), which data.files and data.shots no longer give; restore them, or start afresh with -discard-state",
				folder, s.Number, s.ID)
		}
	}
	return shots, nil
}
