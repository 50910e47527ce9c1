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
// alike. Each shot's own traces and geometry are in its digest instead; see digest.go.
//
// The names and values are stored as text, and so must stay the same in later releases. A new key is
// left out while it has its default, so that state which was saved before it existed still matches.
// TestEveryKeyIsFingerprintedOrAccountedFor fails for a key that is neither here nor accounted for.

// manifest describes the stack of this run. The set of gathers is nil if there are none.
func (p *Plan) manifest(c config.Config, set *gathers.Set) stack.Manifest {
	m := stack.Manifest{
		Grid:        p.Scheme.Grid,
		Components:  shot.Imaging{Reflectivity: p.Reflectivity, Gathers: set}.Components(p.ImagingCondition()),
		Gathers:     set,
		Surface:     p.Earth.Surface,
		Lines:       p.Earth.Volume.Lines,
		Fingerprint: settings(c),
	}
	if set != nil {
		maps.Copy(m.Fingerprint, set.Fingerprint(m.Grid.Dims))
	}
	maps.Copy(m.Fingerprint, modelSettings(p.Earth))
	m.Fingerprint["propagation.max_frequency"] = fmt.Sprint(p.Signature.MaxFrequency)
	m.Fingerprint["propagation.time_step"] = fmt.Sprint(p.Scheme.Step)
	if c.Source.File() != "" {
		m.Fingerprint["source.wavelet"] = p.Wavelet.Name // This describes the samples, since the file may move.
	}
	return m
}

// modellingFingerprint returns the plan's fingerprint, with all else that decides the file of modelled
// shots, apart from each shot's receivers.
func (p *Plan) modellingFingerprint() map[string]string {
	s := p.Survey
	entries := maps.Clone(p.Manifest.Fingerprint)
	entries["the method"] = fmt.Sprint(AlgorithmRevision)
	sources := sha256.New()
	for _, shot := range s.Shots {
		fmt.Fprintln(sources, shot.Number, shot.MapSource, shot.Traces)
	}
	entries["the list of shots (from data.shots, and data.files or [survey])"] =
		fmt.Sprintf("%s with the digest %.8x", english.Plural(len(s.Shots), "shot", ""), sources.Sum(nil))
	sampling := s.Samplings[0]
	entries["the traces' sampling"] = fmt.Sprintf("%d samples every %g s", sampling.Count, sampling.Interval)
	entries["output.shots_byte_order"] = "big"
	if s.Records.LittleEndian {
		entries["output.shots_byte_order"] = "little"
	}
	if l := s.Layout; l != nil {
		entries["survey.sources"] = describeArray(l.Sources)
		entries["survey.receivers"] = describeArray(l.Receivers)
		entries["survey.duration"] = fmt.Sprint(l.Duration)
		entries["survey.interval"] = fmt.Sprint(l.Interval)
	}
	return entries
}

// describeArray formats survey.sources or survey.receivers.
func describeArray(a survey.Array) string {
	return fmt.Sprintf("{ first = %v, step = %v, count = %v, moving = %t }", a.First, a.Step, a.Count, a.Moving)
}

// modelSettings returns the part of the fingerprint that the model's files decide.
func modelSettings(m earth.Model) map[string]string {
	entries := m.Fingerprint()
	entries["model.vp"] = fmt.Sprintf("%.0f to %.0f m/s with the digest %.16s", m.Min, m.Max, m.Digest)
	return entries
}

// settings returns the part of the fingerprint that the keys alone decide. A key that is missing
// from it is unset, or off.
func settings(c config.Config) map[string]string {
	d, s := c.Data, c.Source
	entries := map[string]string{
		"data.datum":                        fmt.Sprint(d.Datum),
		"data.elevations":                   d.Elevations,
		"data.source_depth":                 formatOptional(d.SourceDepth, "from the headers"),
		"data.receiver_depth":               formatOptional(d.ReceiverDepth, "from the headers"),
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
		"imaging.aperture":                  formatOptional(c.Imaging.Aperture, "auto"),
	}
	addIf := func(key string, isSet bool, value any) {
		if isSet {
			entries[key] = fmt.Sprint(value)
		}
	}
	addIf("data.mute", d.Mute != nil, d.Mute)
	addIf("data.offsets", len(d.Offsets) > 0, d.Offsets)
	addIf("data.time_gain", d.TimeGain != 0, d.TimeGain)
	addIf("data.polarity", d.Polarity == "reversed", d.Polarity)
	addIf("data.hole_depth", d.HoleDepth != nil, formatOptional(d.HoleDepth, ""))
	addIf("data.statics", d.Statics == "headers" || d.Statics == "undo", d.Statics)
	addIf("data.keep_wild", d.KeepWild, true)
	addIf("data.sample_format", d.SampleFormat != "auto", d.SampleFormat)
	addIf("data.interval", d.Interval != 0, d.Interval)
	addIf("data.edge_taper", d.EdgeTaper != 0, d.EdgeTaper)
	addIf("data.end_taper", d.EndTaper == nil || *d.EndTaper != 0, formatOptional(d.EndTaper, "auto"))
	addIf("data.point_source", d.PointSource, true)
	addIf("data.max_time", d.MaxTime != nil, formatOptional(d.MaxTime, ""))
	addIf("data.gather", d.Gather != "shot", d.Gather)
	addIf("data.length_units", d.LengthUnits != "auto", d.LengthUnits)
	addIf("data.coordinate_scalar", d.CoordinateScalar != nil, formatOptional(d.CoordinateScalar, ""))
	if field := d.Select; field != nil {
		entries["data.select"] = fmt.Sprintf("byte %d, size %d, values %v", field.Byte, field.Size, field.Values)
	}
	for name, p := range d.Headers {
		entries["data.headers."+name] = fmt.Sprintf("byte %d, size %d", p.Byte, p.Size)
	}
	addIf("source.corners", len(s.Corners) > 0, s.Corners)
	addIf("source.minimum_phase", s.MinimumPhase, true)
	addIf("source.align", s.Align != "peak", s.Align)
	addIf("imaging.window", len(c.Imaging.Window) > 0, c.Imaging.Window)
	addIf("imaging.mirror", c.Imaging.Mirror, true)
	return entries
}

// formatOptional formats a value, or returns the text absent if it is nil.
func formatOptional[T any](value *T, absent string) string {
	if value == nil {
		return absent
	}
	return fmt.Sprint(*value)
}
