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
	"rtm.example/rtm/internal/sys/watch"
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
	tolerance := map[bool]float64{false: 0.2, true: 0.5}[wave.Rough]/p.Wavelet.Frequency + modelError*wave.TravelTime
	if late := wave.Peak - p.Wavelet.Delay; math.Abs(late) > tolerance {
		p.warn("the direct wave fits source.delay = %g, but it is %g s, which puts reflectors about %.0f m off. Correct it, or check the velocity at the stations with `rtm plan -plot`",
			p.FittedDelay(c.Source), c.Source.Delay, math.Abs(late)*p.Earth.Min/2)
	}
	if wave.Certain && p.Scheme.Grid.Dims == 2 && wave.Line == c.Data.PointSource {
		kind := map[bool]string{true: "a line source, as if it was modelled in 2D", false: "a point source"}[wave.Line]
		p.warn("the direct wave fades like that of %s, so the image's phase may be 45° off; set data.point_source = %t", kind, !wave.Line)
	}
	if wave.Certain && wave.Reversed != p.Conditioning.Reversed {
		p.warn("with data.polarity = %q the direct wave is the wavelet upside down, and so the image may be; change that key, or the wavelet", c.Data.Polarity)
	}
	if p.LacksFreeSurface() && !c.Imaging.Mirror {
		p.warn("the direct wave is followed by its ghost. If the reflections hold their ghosts too, the image will be upside down; " +
			"set propagation.free_surface = true, or remove the ghosts from the traces")
	}
	return nil
}

// LacksFreeSurface reports whether the direct wave shows a ghost that the run does not model, although
// it could: the model begins at the sea surface, and every station lies below that.
func (p *Plan) LacksFreeSurface() bool {
	if p.DirectWave == nil || !p.DirectWave.Ghosted || p.Scheme.FreeSurface || p.Scheme.Grid.Frame.Origin[grid.Z] != 0 {
		return false
	}
	onSurface := func(s survey.Shot) bool { return s.Low[grid.Z] < shallowestStation }
	return p.Earth.Surface.Depths == nil && !slices.ContainsFunc(p.Survey.Shots, onSurface)
}

// FittedDelay returns the source.delay that the direct wave fits, rounded to no more than a fiftieth of a period.
func (p *Plan) FittedDelay(c config.Source) float64 {
	scale := math.Pow(10, math.Ceil(math.Log10(50*p.Wavelet.Frequency)))
	return math.Round(scale*(c.Delay+p.DirectWave.Peak-p.Wavelet.Delay))/scale + 0 // adding zero clears the sign of −0
}

// nearTraces reads the nearest trace of a shot, and some at even steps of distance over the next five wavelengths.
func (p *Plan) nearTraces(model *earth.Reader, shot int) ([]directwave.Trace, error) {
	const fewest, wavelengths, perWavelength = 8, 5, 8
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
	wanted, next := map[int]bool{}, 0.0
	for _, i := range order {
		if len(wanted) >= fewest && distances[i] > distances[order[0]]+wavelengths*p.wavelength() {
			break
		}
		if distances[i] >= next {
			wanted[i], next = true, distances[i]+p.wavelength()/perWavelength
		}
	}
	if len(wanted) < fewest { // all are about equally far, as down a well across from the source
		for _, k := range spreadOver(len(order), 2*fewest) {
			wanted[order[k]] = true
		}
	}
	if g, err = p.Survey.ReadSome(shot, func(trace int) bool { return wanted[trace] }); err != nil {
		return nil, err
	}
	g.Traces = slices.DeleteFunc(g.Traces, func(t survey.Trace) bool { return t.Samples == nil })
	medium, err := p.Medium(model, g)
	if err != nil {
		return nil, err
	}
	arrivals := medium.FirstArrivals(g.Source)
	var traces []directwave.Trace
	for _, t := range g.Traces {
		first, straight := arrivals.At(g.AtTrueOffset(&t))
		receiver := t.Unprojected()
		traces = append(traces, directwave.Trace{
			Axis: t.Axis(), Samples: t.Samples,
			Distance: floats.Distance(g.Source[:], receiver[:], 2), Depth: receiver[grid.Z], Straight: straight, First: first,
		})
	}
	return traces, nil
}
