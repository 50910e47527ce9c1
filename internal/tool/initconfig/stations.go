package initconfig

import (
	"math"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/tool/inspect"
	"rtm.example/rtm/io/segy"
)

// stationKeys holds the keys of [data] that position the sources and receivers in the model.
type stationKeys struct {
	// Land is true if the stations follow a topography. Datum is then the elevation of z = 0, in metres.
	Land  bool
	Datum float64
	// ElevationsDown is true if the headers store depths as positive elevations.
	ElevationsDown bool
	// ReceiverGathers is true if the traces should be migrated as common-receiver gathers.
	ReceiverGathers bool
	// OnSeaFloor is true if the receivers should be put at their water depth.
	OnSeaFloor bool
	// IgnoreSourceElevation is true if that field holds the source depth once more.
	IgnoreSourceElevation bool
}

// countSourceDepthOnce recognises marine shots whose depth is also in the surface elevation.
func (d *draft) countSourceDepthOnce(files []*inspect.Summary) {
	var all survey.HeaderStatistics
	for _, f := range files {
		all.Merge(f.Statistics)
	}
	if all.Sources.RepeatsDepth() {
		d.IgnoreSourceElevation = true
		d.addCheck("the source depth (bytes 49-52) is also in the surface elevation (bytes 45-48), " +
			"so data.headers ignores the elevation, lest the depth be counted twice")
	}
}

// chooseDatum guesses why stations lie above the top of the model, if they do. Either this is a land
// survey that needs a datum, or a marine survey whose depths have the wrong sign.
func (d *draft) chooseDatum() {
	top := 0.0
	if d.Model != nil {
		top = d.Model.Grid.Frame.Origin[grid.Z]
	}
	sources, receivers := d.Survey.Sources[grid.Z], d.Survey.Receivers[grid.Z]
	height := top - min(sources.Min, receivers.Min)
	if height <= 0.01 {
		return
	}
	// Air guns and streamers are towed at constant, shallow depths, whereas the ground is uneven.
	towed := sources.Span() < 1 && receivers.Span() < 1 && height < 100
	if (towed || d.modelHasWater()) && top == 0 && receivers.Max <= 0 {
		d.ElevationsDown = true
		d.addCheck(`stations lie up to %.6g m above the model, which looks like depths stored as positive `+
			`elevations, so data.elevations is "down". On land, set data.datum instead`, height)
		return
	}
	d.Land = true
	d.Datum = math.Ceil(height)
	d.addCheck("stations lie up to %.6g m above the model, so data.datum is set to %g, which puts the highest "+
		"at its top. Replace that with the elevation of the model's z = 0", height, d.Datum)
}

// modelHasWater reports whether the lowest velocity of the model is that of water.
func (d *draft) modelHasWater() bool {
	if d.Model == nil {
		return false
	}
	slowest := float64(d.Model.Min)
	if d.Model.Max < 20 { // The model is in km/s.
		slowest *= 1000
	}
	return 1400 <= slowest && slowest <= 1550
}

// chooseGather recognises a survey with ocean-bottom nodes, given the first of its files.
func (d *draft) chooseGather(first *inspect.Summary) {
	d.ReceiverGathers = d.Survey.SuitsReceiverGathers()
	depths := d.Survey.Receivers[grid.Z]
	if !d.ReceiverGathers || depths.Min != 0 || depths.Max != 0 {
		return
	}
	d.OnSeaFloor = slices.ContainsFunc(first.Fields, func(f inspect.Field) bool {
		return f.Byte == int(segy.ReceiverWaterDepth) && f.Range.Min > 0
	})
}

// copyWarnings adds the first few distinct warnings about the files to the checks. It leaves out
// those that advise setting a key which the draft has already decided.
func (d *draft) copyWarnings(files []*inspect.Summary) {
	const maxWarnings = 8
	decided := []string{"data.datum", "data.gather"}
	var copied []string
	for _, f := range files {
		for _, warning := range f.Warnings {
			warning = strings.TrimPrefix(warning, f.File+": ")
			handled := slices.ContainsFunc(decided, func(key string) bool { return strings.Contains(warning, key) })
			if handled || len(copied) == maxWarnings || slices.Contains(copied, warning) {
				continue
			}
			copied = append(copied, warning)
			d.addCheck("%s: %s", f.File, warning)
		}
	}
}
