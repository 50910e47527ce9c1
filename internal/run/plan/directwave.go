package plan

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/directwave"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/model/earth"
	"rtm.example/rtm/internal/sys/ranges"
	"rtm.example/rtm/rtm/config"
)

// checkDirectWave measures the direct wave in the near traces of a few shots, and warns where it
// contradicts the configuration. It corrects nothing: an event with the direct wave's moveout may be
// something else, or the model may be wrong at the stations.
func (p *Plan) checkDirectWave(ctx context.Context, c config.Config) (err error) {
	const sampledShots = 4
	if p.Survey.Layout != nil {
		return nil // [survey] has no traces.
	}
	model, err := p.Earth.Open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	var gathers [][]directwave.Trace
	for _, shot := range ranges.Sample(len(p.Survey.Shots), sampledShots) {
		// A shot that cannot be read is reported when it is migrated, and must not stop the others.
		if traces, err := p.nearTraces(model, shot); err == nil {
			gathers = append(gathers, traces)
		}
		reportHeadersRead(ctx, p.Survey.Shots[shot].Traces)
	}
	p.DirectWave = directwave.Find(gathers, p.Signature.Wavelet)
	if p.DirectWave != nil {
		p.warnIfDelayDiffers(c.Source)
		p.warnIfPhaseDiffers(c)
	}
	return nil
}

// warnIfDelayDiffers warns if the direct wave peaks at another time than source.delay predicts.
func (p *Plan) warnIfDelayDiffers(c config.Source) {
	// A trial with another velocity may change the travel time by this share without a warning.
	const modelError = 0.06
	wave := p.DirectWave
	pickError := 0.2 // periods
	if wave.Rough {
		pickError = 0.5
	}
	tolerance := pickError/p.Signature.Frequency + modelError*wave.TravelTime
	if misfit := math.Abs(wave.Peak - p.Wavelet.Delay); misfit > tolerance {
		p.warnf("the direct wave fits source.delay = %g, but it is %g s, which puts reflectors about %.0f m off. "+
			"Correct it, or check the velocity at the stations with `rtm plan -plot`",
			p.FittedDelay(c), c.Delay, misfit*p.Earth.Min/2)
	}
}

// warnIfPhaseDiffers warns of what the direct wave shows that would rotate the image's phase or
// reverse it: another kind of source, another polarity, or a ghost.
func (p *Plan) warnIfPhaseDiffers(c config.Config) {
	wave := p.DirectWave
	if wave.Certain && p.Scheme.Grid.Dims == 2 && wave.Line == c.Data.PointSource {
		kind := "a point source"
		if wave.Line {
			kind = "a line source, as if it was modelled in 2D"
		}
		p.warnf("the direct wave fades like that of %s, so the image's phase may be 45° off; "+
			"set data.point_source = %t", kind, !wave.Line)
	}
	if wave.Certain && wave.Reversed != p.Conditioning.Reversed {
		p.warnf("with data.polarity = %q the direct wave is the wavelet upside down, and so the image may be; "+
			"set that key to %q, or change the wavelet", c.Data.Polarity, p.FittedPolarity(c.Data))
	}
	if p.LacksFreeSurface() && !c.Imaging.Mirror {
		p.warnf("the direct wave is followed by its ghost. If the reflections hold their ghosts too, " +
			"the image will be upside down; set propagation.free_surface = true, or remove the ghosts from the traces")
	}
}

// LacksFreeSurface reports whether the direct wave shows a ghost that the run does not model, although
// it could: the model begins at the sea surface, and every station lies below that.
func (p *Plan) LacksFreeSurface() bool {
	if p.DirectWave == nil || !p.DirectWave.Ghosted || p.Scheme.FreeSurface {
		return false
	}
	beginsAtSeaSurface := p.Scheme.Grid.Frame.Origin[grid.Z] == 0 && p.Earth.Surface.Depths == nil
	return beginsAtSeaSurface && !slices.ContainsFunc(p.Survey.Shots, touchesSurface)
}

// FittedPolarity returns the data.polarity that fits the direct wave, which must have been found.
func (p *Plan) FittedPolarity(d config.Data) string {
	if p.DirectWave.Reversed == (d.Polarity == "reversed") {
		return d.Polarity
	}
	negated := d.Polarity == "reversed" || d.Polarity == "auto" && 2*p.Survey.Headers.Reversed > p.Survey.Headers.Traces
	if negated {
		return "normal"
	}
	return "reversed"
}

// FittedDelay returns the source.delay that fits the direct wave, which must have been found. It is
// rounded to a decimal place that is no more than a fiftieth of a period.
func (p *Plan) FittedDelay(c config.Source) float64 {
	scale := math.Pow(10, math.Ceil(math.Log10(50*p.Signature.Frequency)))
	delay := c.Delay + p.DirectWave.Peak - p.Wavelet.Delay
	return math.Round(scale*delay)/scale + 0 // Adding zero turns −0 into 0.
}

// nearTraces reads the traces of a shot in which the direct wave is sought, and computes their travel
// times through the model.
func (p *Plan) nearTraces(model *earth.Reader, shot int) ([]directwave.Trace, error) {
	geometry, err := p.Survey.Geometry(shot)
	if err != nil {
		return nil, err
	}
	selected := selectNearTraces(geometry, p.Earth.Slowest/p.Signature.Frequency)
	g, err := p.Survey.ReadSome(shot, func(trace int) bool { return selected[trace] })
	if err != nil {
		return nil, err
	}
	g.Traces = slices.DeleteFunc(g.Traces, func(t survey.Trace) bool { return t.Samples == nil })
	medium, err := p.Medium(model, g)
	if err != nil {
		return nil, err
	}
	arrivals := medium.FirstArrivals(g.Source)
	var traces []directwave.Trace
	for i := range g.Traces {
		t := &g.Traces[i]
		first, straight := arrivals.At(g.AtTrueOffset(t))
		traces = append(traces, directwave.Trace{
			Axis:     t.Axis(),
			Samples:  t.Samples,
			Distance: distanceFromSource(g, t),
			Depth:    t.Unprojected()[grid.Z],
			Straight: straight,
			First:    first,
		})
	}
	return traces, nil
}

// selectNearTraces returns the indices of a gather's nearest trace, and of others at even steps of
// distance over the next five wavelengths.
func selectNearTraces(g *survey.Gather, wavelength float64) map[int]bool {
	const minTraces, wavelengths, perWavelength = 8, 5, 8
	distances := make([]float64, len(g.Traces))
	nearestFirst := make([]int, len(g.Traces))
	for i := range g.Traces {
		distances[i] = distanceFromSource(g, &g.Traces[i])
		nearestFirst[i] = i
	}
	slices.SortStableFunc(nearestFirst, func(i, j int) int { return cmp.Compare(distances[i], distances[j]) })

	selected := map[int]bool{}
	nextDistance := 0.0
	for _, i := range nearestFirst {
		if len(selected) >= minTraces && distances[i] > distances[nearestFirst[0]]+wavelengths*wavelength {
			break
		}
		if distances[i] >= nextDistance {
			selected[i] = true
			nextDistance = distances[i] + wavelength/perWavelength
		}
	}
	if len(selected) < minTraces {
		// The receivers are all about equally far, as they are in a well across from the source.
		for _, k := range ranges.Sample(len(nearestFirst), 2*minTraces) {
			selected[nearestFirst[k]] = true
		}
	}
	return selected
}

// distanceFromSource returns the distance in metres from a gather's source to a trace's receiver,
// where that stood before it was projected onto a 2D line.
func distanceFromSource(g *survey.Gather, t *survey.Trace) float64 {
	receiver := t.Unprojected()
	return floats.Distance(g.Source[:], receiver[:], 2)
}
