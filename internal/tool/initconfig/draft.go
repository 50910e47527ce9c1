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

// A draft holds the values that run.toml.tmpl writes.
type draft struct {
	// Checks lists the guesses, and whatever looks wrong in the files.
	Checks []string

	// Paths maps "wavelet" and the keys of [model] to their files.
	Paths map[string]string
	// Model summarises the velocity model. It is nil if there is none, and water takes its place.
	Model *inspect.Summary
	// Shape, Spacing and Origin are those keys of [model]. They are nil where the file has its own.
	Shape           []int
	Spacing, Origin []float64
	// Is2D is true if the model is a vertical section.
	Is2D bool

	// Files is data.files.
	Files []string
	// Survey and Traces sum up all the files of shots.
	Survey inspect.Survey
	Traces int
	// Frequency is the peak frequency of the Ricker wavelet, in hertz.
	Frequency float64
	// Bandpass holds the four corner frequencies of a filter against swell noise, or is nil.
	Bandpass []float64
	sourceKeys
	stationKeys

	// Stem is the name of the image, without its extension.
	Stem string
}

// newDraft fills in all that can be known without measuring the direct wave. The draft is to be
// written in folder.
func newDraft(in inputs, model config.Model, folder string) (*draft, error) {
	d := &draft{Model: in.byKey["vp"], Shape: model.Shape, Spacing: model.Spacing, Stem: unusedStem(folder)}
	if err := d.setPaths(in, folder); err != nil {
		return nil, err
	}
	if d.Model != nil && d.Model.Grid == nil {
		return nil, fmt.Errorf("%s has no usable grid of its own; give -spacing DX,DZ or DX,DY,DZ in metres, "+
			"and for a raw file -shape too. `rtm inspect` says more", d.Model.File)
	}
	if d.Model == nil && (d.Shape != nil || d.Spacing != nil) {
		return nil, fmt.Errorf("-shape and -spacing describe a velocity model, and none of the %d files is one; "+
			"add it", len(in.shots)+len(in.byKey))
	}
	d.mergeSurveys(in.shots)
	d.chooseFrequency(in.byKey["wavelet"] != nil)
	d.filterSwell()
	d.countSourceDepthOnce(in.shots)
	d.chooseDatum()
	d.chooseGather(in.shots[0])
	d.copyWarnings(in.shots)
	if d.Model == nil {
		d.useWaterModel()
	} else {
		d.Is2D = d.Model.Grid.Dims == 2
	}
	return d, nil
}

// MaxFrequency returns the default of propagation.max_frequency, in hertz.
func (d *draft) MaxFrequency() float64 {
	return signal.Ricker{Frequency: d.Frequency}.Wavelet().MaxFrequency
}

func (d *draft) addCheck(format string, values ...any) {
	d.Checks = append(d.Checks, fmt.Sprintf(format, values...))
}

// setPaths fills in the keys that name files.
func (d *draft) setPaths(in inputs, folder string) (err error) {
	d.Paths = map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(in.byKey)) {
		file := in.byKey[key].File
		d.Paths[key], err = configPath(file, folder)
		if err != nil {
			return err
		}
		if key != "vp" {
			d.addCheck("%s is taken for the %s, by its name alone", file, key)
		}
	}
	var shots []string
	for _, s := range in.shots {
		shots = append(shots, s.File)
	}
	d.Files, err = shotPatterns(shots, folder)
	return err
}

// mergeSurveys sums up the files of shots. Of their spectra it keeps the one with the median
// Ricker frequency.
func (d *draft) mergeSurveys(files []*inspect.Summary) {
	var spectra []*inspect.Spectrum
	for _, f := range files {
		d.Traces += f.Traces
		if f.Survey == nil {
			continue
		}
		d.Survey.Merge(f.Survey)
		if f.Survey.Spectrum != nil {
			spectra = append(spectra, f.Survey.Spectrum)
		}
	}
	if len(spectra) == 0 {
		return
	}
	slices.SortFunc(spectra, func(a, b *inspect.Spectrum) int { return cmp.Compare(a.Ricker, b.Ricker) })
	d.Survey.Spectrum = spectra[len(spectra)/2]
}

// chooseFrequency takes the Ricker frequency that fits the traces, to the nearest 0.5 Hz.
func (d *draft) chooseFrequency(hasWaveletFile bool) {
	if s := d.Survey.Spectrum; s != nil && s.Ricker >= 0.5 {
		d.Frequency = math.Round(2*s.Ricker) / 2
		return
	}
	const placeholderHz = 10
	d.Frequency = placeholderHz
	if !hasWaveletFile {
		d.addCheck("the traces gave no spectrum; source.peak_frequency is a placeholder")
	}
}

// filterSwell drafts a low-cut filter if the traces hold swell noise. Otherwise the edge of the mute
// would turn that noise into a false event. The high cut lies above the band of the Ricker wavelet.
func (d *draft) filterSwell() {
	const stopHz, passHz = 2.5, 4
	if s := d.Survey.Spectrum; s == nil || !s.Swell {
		return
	}
	top := d.MaxFrequency()
	d.Bandpass = []float64{stopHz, passHz, math.Ceil(top), math.Ceil(1.2 * top)}
	d.addCheck("the traces hold steady noise under %d Hz, such as swell, so data.bandpass removes it", passHz)
}

// useWaterModel drafts a grid of water that surrounds the stations, and is as deep as a vertical
// reflection can come from within the length of the records.
func (d *draft) useWaterModel() {
	const (
		waterVelocity = 1500 // m/s
		spacing       = 25   // m
		margin        = 500  // m
		// A survey whose y varies by no more than this many metres is taken for a 2D line.
		maxLineWidth = 100
	)
	extent := d.Survey.Extent()
	d.Is2D = extent[grid.Y].Span() <= maxLineWidth
	for axis, r := range extent {
		if axis == grid.Y && d.Is2D {
			continue
		}
		low := math.Floor(r.Min/spacing)*spacing - margin
		high := r.Max + margin
		if axis == grid.Z {
			low = 0
			high = max(waterVelocity*d.Survey.Time.Max/2, max(-r.Min, r.Max)+margin)
		}
		d.Shape = append(d.Shape, int((high-low)/spacing)+2)
		d.Spacing = append(d.Spacing, spacing)
		d.Origin = append(d.Origin, low)
	}
	d.addCheck("no velocity model was named; model.vp is water throughout, which serves to look at the survey, " +
		"and puts everything below the sea floor too shallow")
}
