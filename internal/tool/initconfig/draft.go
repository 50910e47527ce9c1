package initconfig

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/tool/inspect"
	"rtm.example/rtm/rtm/config"
)

// A draft is what the template writes.
type draft struct {
	Checks []string // guesses, and what looks wrong in the files

	Paths           map[string]string // by key
	Model           *inspect.Summary  // nil if a constant stands in
	Shape           []int
	Spacing, Origin []float64
	Line            bool // the model is 2D

	Files     []string
	Survey    inspect.Survey // of all the files, with the median of their spectra
	Traces    int
	Frequency float64   // of the Ricker
	Bandpass  []float64 // the corners of a filter against swell, or nil
	source
	placing

	Stem string
}

func newDraft(in inputs, model config.Model, folder string) (d *draft, err error) {
	d = &draft{Paths: map[string]string{}, Model: in.keyed["vp"], Shape: model.Shape, Spacing: model.Spacing, Stem: freeStem(folder)}
	for _, key := range slices.Sorted(maps.Keys(in.keyed)) {
		if d.Paths[key], err = named(in.keyed[key].File, folder); err != nil {
			return nil, err
		}
		if key != "vp" {
			d.check("%s is taken for the %s, by its name alone", in.keyed[key].File, key)
		}
	}
	if d.Files, err = patterns(d.merge(in.shots), folder); err != nil {
		return nil, err
	}
	if m := d.Model; m != nil && m.Grid == nil {
		return nil, fmt.Errorf("%s has no usable grid of its own; give -spacing DX,DZ or DX,DY,DZ in metres, and for a raw file -shape too. `rtm inspect` says more", m.File)
	}
	if d.Model == nil && (d.Shape != nil || d.Spacing != nil) {
		return nil, fmt.Errorf("-shape and -spacing describe a velocity model, and none of the %d files is one; add it", len(in.shots)+len(in.keyed))
	}
	d.chooseFrequency(in.keyed["wavelet"] != nil)
	d.filterSwell()
	d.place(in.shots)
	if d.Model == nil {
		d.standIn()
	} else {
		d.Line = d.Model.Grid.Dims == 2
	}
	return d, nil
}

// MaxFrequency returns the default of propagation.max_frequency.
func (d *draft) Top() float64 { return signal.Ricker{Frequency: d.Frequency}.Wavelet().MaxFrequency }

const water = 1500 // m/s

func (d *draft) slowest() float64 {
	if d.Model.Max < 20 { // km/s
		return 1000 * float64(d.Model.Min)
	}
	return float64(d.Model.Min)
}

func (d *draft) check(format string, values ...any) {
	d.Checks = append(d.Checks, fmt.Sprintf(format, values...))
}

// merge sums up the files of shots, and returns their paths.
func (d *draft) merge(files []*inspect.Summary) (paths []string) {
	all := &d.Survey
	var spectra []*inspect.Spectrum
	for _, f := range files {
		if paths, d.Traces = append(paths, f.File), d.Traces+f.Traces; f.Survey == nil {
			continue
		}
		if all.Merge(f.Survey); f.Survey.Spectrum != nil {
			spectra = append(spectra, f.Survey.Spectrum)
		}
	}
	if slices.SortFunc(spectra, func(a, b *inspect.Spectrum) int { return cmp.Compare(a.Ricker, b.Ricker) }); len(spectra) > 0 {
		all.Spectrum = spectra[len(spectra)/2]
	}
	return paths
}

func (d *draft) chooseFrequency(given bool) {
	const fallback = 10
	if s := d.Survey.Spectrum; s != nil && s.Ricker >= 0.5 {
		d.Frequency = math.Round(2*s.Ricker) / 2
	} else if d.Frequency = fallback; !given {
		d.check("the traces gave no spectrum; source.peak_frequency is a placeholder")
	}
}

// filterSwell drafts a low cut if the traces hold swell, which the mute would turn into an event.
// The high cut lies above the band of the Ricker that was fitted to the traces.
func (d *draft) filterSwell() {
	const stop, pass = 2.5, 4 // Hz
	if s := d.Survey.Spectrum; s != nil && s.Swell {
		d.Bandpass = []float64{stop, pass, math.Ceil(d.Top()), math.Ceil(1.2 * d.Top())}
		d.check("the traces hold steady noise under %d Hz, such as swell, so data.bandpass removes it", pass)
	}
}

// standIn makes a model of water around the stations, as deep as their records reach.
func (d *draft) standIn() {
	const cell, margin, widestLine = 25, 500, 100 // m
	extent := d.Survey.Extent()
	d.Line = extent[grid.Y].Span() <= widestLine
	for a, r := range extent {
		low, high := math.Floor(r.Min/cell)*cell-margin, r.Max+margin
		if a == grid.Z {
			low, high = 0, max(water*d.Survey.Time.Max/2, max(-r.Min, r.Max)+margin)
		}
		if a != grid.Y || !d.Line {
			d.Shape, d.Spacing, d.Origin = append(d.Shape, int((high-low)/cell)+2), append(d.Spacing, cell), append(d.Origin, low)
		}
	}
	d.check("no velocity model was named; model.vp is water throughout, which serves to look at the survey, and puts everything below the sea floor too shallow")
}
