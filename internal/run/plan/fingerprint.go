package plan

import (
	"crypto/sha256"
	"fmt"
	"maps"

	"github.com/dustin/go-humanize/english"

	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/image/gathers"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/model/earth"
	"rtm.example/rtm/internal/shot"
	"rtm.example/rtm/rtm/config"
)

// This file derives the fingerprint of saved state. A fingerprint holds every setting that changes a
// shot's image or its modelled traces, so that a run resumes only from shots that it would compute
// alike. Its words are stored, and so must stay the same in later releases. Each shot's own traces and
// geometry are in its digest. A test fails for any key that is neither here nor declared harmless.

// manifest describes the stack of this run, which has those gathers if the set is not nil.
func (p *Plan) manifest(c config.Config, set *gathers.Set) stack.Manifest {
	m := stack.Manifest{
		Grid:        p.ImageGrid,
		Components:  shot.Components(set != nil),
		Gathers:     set,
		Surface:     p.Earth.Surface,
		Lines:       p.Earth.Volume.Lines,
		Fingerprint: settings(c),
	}
	if set != nil {
		maps.Copy(m.Fingerprint, set.Fingerprint(m.Grid.Dims))
	}
	maps.Copy(m.Fingerprint, modelSettings(p.Earth))
	m.Fingerprint["propagation.max_frequency"] = fmt.Sprint(p.Band.Limit)
	m.Fingerprint["propagation.time_step"] = fmt.Sprint(p.Scheme.Step)
	if c.Source.File() != "" {
		m.Fingerprint["source.wavelet"] = p.Wavelet.Name // by its content, since the file may move
	}
	return m
}

// modellingFingerprint returns the plan's fingerprint, with all else that decides the file of modelled
// shots, apart from each shot's receivers.
func (p *Plan) modellingFingerprint() map[string]string {
	s := p.Survey
	set := maps.Clone(p.Manifest.Fingerprint)
	set["the method"] = fmt.Sprint(AlgorithmRevision)
	sources := sha256.New()
	for _, shot := range s.Shots {
		fmt.Fprintln(sources, shot.Number, shot.MapSource, shot.Traces)
	}
	set["the list of shots (from data.shots, and data.files or [survey])"] =
		fmt.Sprintf("%s with the digest %.8x", english.Plural(len(s.Shots), "shot", ""), sources.Sum(nil))
	set["the traces' sampling"] = fmt.Sprintf("%d samples every %g s", s.Samplings[0].Count, s.Samplings[0].Interval)
	set["output.shots_byte_order"] = "big"
	if s.Records.LittleEndian {
		set["output.shots_byte_order"] = "little"
	}
	if l := s.Layout; l != nil {
		set["survey.sources"] = describeArray(l.Sources)
		set["survey.receivers"] = describeArray(l.Receivers)
		set["survey.duration"] = fmt.Sprint(l.Duration)
		set["survey.interval"] = fmt.Sprint(l.Interval)
	}
	return set
}

func describeArray(a survey.Array) string {
	return fmt.Sprintf("{ first = %v, step = %v, count = %v, moving = %t }", a.First, a.Step, a.Count, a.Moving)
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
