package plan

import (
	"fmt"
	"maps"

	"rtm.example/rtm/internal/stack"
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
		Grid:       p.Scheme.Grid,
		Components: []string{Image: "image", Illumination: "illumination"},
		Surface:    p.Earth.Surface,
		Lines:      p.Earth.Volume.Lines,
		Fingerprint: map[string]string{
			"model.vp":                          fmt.Sprintf("%.0f to %.0f m/s with the digest %.16s", p.Earth.Min, p.Earth.Max, p.Earth.Digest),
			"data.datum":                        fmt.Sprint(c.Data.Datum),
			"data.elevations":                   c.Data.Elevations,
			"data.source_depth":                 depth(c.Data.SourceDepth),
			"data.receiver_depth":               depth(nil),
			"data.mute":                         fmt.Sprint(c.Data.Mute),
			"data.bandpass":                     fmt.Sprint(c.Data.Bandpass),
			"source.wavelet":                    c.Source.Wavelet,
			"source.peak_frequency":             fmt.Sprint(c.Source.PeakFrequency),
			"source.delay":                      fmt.Sprint(c.Source.Delay),
			"propagation.max_frequency":         fmt.Sprint(p.Band.Limit),
			"propagation.order":                 fmt.Sprint(p.Scheme.Order),
			"propagation.time_step":             fmt.Sprint(p.Scheme.Step),
			"propagation.free_surface":          fmt.Sprint(p.Scheme.FreeSurface),
			"propagation.dispersion_correction": fmt.Sprint(c.Propagation.DispersionCorrection),
			"imaging.condition":                 c.Imaging.Condition,
			"imaging.phase":                     c.Imaging.Phase,
			"imaging.aperture":                  fmt.Sprint(p.Aperture),
		},
	}
	maps.Copy(m.Fingerprint, p.conditioned(c))
	maps.Copy(m.Fingerprint, p.Earth.Fingerprint())
	maps.Copy(m.Fingerprint, readingFingerprint(c.Data))
	return m
}

func depth(override *float64) string {
	if override == nil {
		return "from the headers"
	}
	return fmt.Sprint(*override)
}

// Stacked returns the index in the survey of each saved shot. It refuses one that the survey does not hold.
func (p *Plan) Stacked(saved []stack.Shot, folder string) ([]int, error) {
	index := make(map[string]int, len(p.Survey.Shots))
	for i, s := range p.Survey.Shots {
		index[s.ID] = i
	}
	shots := make([]int, len(saved))
	for i, s := range saved {
		var ok bool
		if shots[i], ok = index[s.ID]; !ok {
			return nil, fmt.Errorf("%s holds shot %d (%s), which data.files and data.shots no longer give; restore them, or start afresh with -discard-state",
				folder, s.Number, s.ID)
		}
	}
	return shots, nil
}
