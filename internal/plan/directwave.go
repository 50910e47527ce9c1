package plan

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/internal/directwave"
	"rtm.example/rtm/internal/earth"
	"rtm.example/rtm/internal/signal"
	"rtm.example/rtm/internal/survey"
	"rtm.example/rtm/internal/watch"
	"rtm.example/rtm/rtm/config"
)

// judgeDirectWave measures the direct wave in the near traces of a few shots, and warns if it contradicts the keys.
// The keys stand, since an event that runs like the direct wave may be something else, or the model be wrong at the stations.
func (p *Plan) judgeDirectWave(ctx context.Context, c config.Config) (err error) {
	if p.Survey.Layout != nil {
		return nil
	}
	model, err := p.Earth.Open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	var gathers [][]directwave.Trace
	for _, shot := range spreadOver(len(p.Survey.Shots), 4) {
		// A shot that cannot be read is named when its turn comes, and the others go on.
		if traces, err := p.nearTraces(model, shot); err == nil {
			gathers = append(gathers, traces)
		}
		watch.From(ctx).Advance(0, 240*p.Survey.Shots[shot].Traces)
	}
	wave := directwave.Find(gathers, p.Wavelet)
	if p.DirectWave = wave; wave == nil {
		return nil
	}
	const modelError = 0.06 // of the travel time: a trial at another velocity does not contradict the delay
	if late := wave.Peak - p.Wavelet.Delay; math.Abs(late) > 0.25/p.Wavelet.Frequency+modelError*wave.TravelTime {
		p.warn("the direct wave fits source.delay = %g, but it is %g s, which puts reflectors about %.0f m off. Correct it, or check the velocity at the stations with `rtm plan -plot`",
			p.FittedDelay(c.Source), c.Source.Delay, math.Abs(late)*p.Earth.Min/2)
	}
	if p.Scheme.Grid.Dims == 2 && wave.FromLineSource == c.Data.PointSource && wave.SourceIsClear {
		kind := map[bool]string{true: "a line source, as if it was modelled in 2D", false: "a point source"}[wave.FromLineSource]
		p.warn("the direct wave fades like that of %s, so the image's phase may be 45° off; set data.point_source = %t", kind, !wave.FromLineSource)
	}
	return nil
}

// FittedDelay returns the source.delay that the direct wave fits, rounded to no more than a fiftieth of a period.
func (p *Plan) FittedDelay(c config.Source) float64 {
	scale := math.Pow(10, math.Ceil(math.Log10(50*p.Wavelet.Frequency)))
	return math.Round(scale*(c.Delay+p.DirectWave.Peak-p.Wavelet.Delay))/scale + 0 // adding zero clears the sign of −0
}

// nearTraces reads some traces of a shot from one to five wavelengths from its source, or else the nearest ones.
// Closer to the source, a record that begins at time 0 lacks the start of the wavelet.
func (p *Plan) nearTraces(model *earth.Reader, shot int) ([]directwave.Trace, error) {
	const fewest, most, wavelengths = 8, 16, 4
	g, err := p.Survey.Geometry(shot)
	if err != nil {
		return nil, err
	}
	distances, order := make([]float64, len(g.Traces)), make([]int, len(g.Traces))
	for i := range g.Traces {
		receiver := g.Traces[i].Unprojected()
		distances[i], order[i] = floats.Distance(g.Source[:], receiver[:], 2), i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(distances[i], distances[j]) })
	for len(order) > fewest && distances[order[0]] < p.wavelength() {
		order = order[1:]
	}
	for len(order) > fewest && distances[order[len(order)-1]] > distances[order[0]]+wavelengths*p.wavelength() {
		order = order[:len(order)-1]
	}
	wanted := map[int]bool{}
	for _, k := range spreadOver(len(order), most) {
		wanted[order[k]] = true
	}
	if g, err = p.Survey.ReadSome(shot, func(trace int) bool { return wanted[trace] }); err != nil {
		return nil, err
	}
	g.Traces = slices.DeleteFunc(g.Traces, func(t survey.Trace) bool { return t.Samples == nil })
	medium, err := p.Medium(model, g)
	if err != nil {
		return nil, err
	}
	arrivals := medium.From(g.Source)
	var traces []directwave.Trace
	for _, t := range g.Traces {
		first, _ := arrivals.At(g.AtTrueOffset(&t))
		receiver := t.Unprojected()
		traces = append(traces, directwave.Trace{
			Axis: signal.Axis{Start: t.Start, Interval: t.Interval, Count: t.Count}, Samples: t.Samples,
			Distance: floats.Distance(g.Source[:], receiver[:], 2), TravelTime: first,
		})
	}
	return traces, nil
}
