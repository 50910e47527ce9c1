package config

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// A Config is the whole of run.toml. Start from [Default] or [Load].
type Config struct {
	// File is the absolute path of the file that the configuration was loaded from, if any.
	File string `toml:"-"`

	Model       Model       `toml:"model"`
	Data        Data        `toml:"data"`
	Source      Source      `toml:"source"`
	Propagation Propagation `toml:"propagation"`
	Imaging     Imaging     `toml:"imaging"`
	Compute     Compute     `toml:"compute"`
	Output      Output      `toml:"output"`

	// Gathers is nil unless common-image gathers are wanted.
	Gathers *Gathers `toml:"gathers"`
	// Survey is nil unless a regular geometry takes the place of Data.Files.
	Survey *Survey `toml:"survey"`

	// written lists the keys that a file or an override gave, such as "data.shots".
	written []string
}

// Default returns the default of every key. The caller must add Model.VP, Source.PeakFrequency, and
// either Data.Files or Survey.
func Default() Config {
	return Config{
		Model: Model{Units: "auto", LengthUnits: "auto", TiltSign: 1, AzimuthFrom: "x"},
		Data: Data{
			Shots: "all", ShotStep: 1, Gather: "shot",
			LengthUnits: "auto", Elevations: "up", Polarity: "auto",
			SampleFormat: "auto", Statics: "none",
		},
		Source:      Source{Wavelet: Ricker, Align: "peak"},
		Propagation: Propagation{Order: 8, DispersionCorrection: true},
		Imaging:     Imaging{Condition: "cross-correlation", Phase: "reflectivity", Illumination: true},
		Compute: Compute{
			Device: "auto", Wavefield: "auto", ActiveRegions: true,
			Placement: "auto", Timeout: 10 * time.Minute,
		},
		Output: Output{Image: "image.sgy", ShotsByteOrder: "auto", SaveEvery: 5 * time.Minute},
	}
}

// Written returns the keys that a file or a "table.key=value" override gave, even if it gave them
// their default values.
func (c Config) Written() []string { return slices.Clone(c.written) }

// Check returns an error that names the first key that is missing, out of range, or in conflict with
// another. It opens no file.
func (c Config) Check() error {
	if err := c.checkListLengths(); err != nil {
		return err
	}
	return cmp.Or(
		c.Model.check(),
		c.checkSurface(),
		c.checkGeometry(),
		c.checkData(),
		c.Source.check(),
		c.checkProcessing(),
	)
}

// CheckForStack is [Config.Check] for summing saved stacks, which needs no model, traces or wavelet.
// A configuration that does name a model must be complete.
func (c Config) CheckForStack() error {
	if c.Model.VP != (Property{}) {
		return c.Check()
	}
	return cmp.Or(c.checkData(), c.checkProcessing())
}

// checkProcessing checks the tables that say how to process the inputs, and what to write.
func (c Config) checkProcessing() error {
	return cmp.Or(
		c.Propagation.check(),
		c.Imaging.check(),
		c.Compute.check(),
		c.Output.check(),
		c.GathersWanted().check(),
		c.checkDimensions(),
	)
}

// An axisList is the value of a key that has an entry for each axis.
type axisList struct {
	key    string
	values any
	length int
}

func byAxis[T any](key string, values []T) axisList { return axisList{key, values, len(values)} }

// checkDimensions requires all the lists by axis to agree on 2D or 3D.
func (c Config) checkDimensions() error {
	lists := []axisList{byAxis("model.shape", c.Model.Shape), byAxis("model.spacing", c.Model.Spacing)}
	// A 2D line with an azimuth may start at a map x and y, so three values do not imply 3D.
	if c.Model.Azimuth == nil || len(c.Model.Origin) != 3 {
		lists = append(lists, byAxis("model.origin", c.Model.Origin))
	}
	lists = append(lists,
		byAxis("propagation.spacing", c.Propagation.Spacing.Metres),
		byAxis("imaging.window", c.Imaging.Window),
		byAxis("output.spacing", c.Output.Spacing))
	if c.Survey != nil {
		lists = append(lists,
			byAxis("survey.sources.first", c.Survey.Sources.First),
			byAxis("survey.receivers.first", c.Survey.Receivers.First))
	}

	lengths := []int{2, 3}
	allowed := "a list of 2 values (x, z) or 3 (x, y, z)"
	for _, list := range lists {
		if list.length == 0 {
			continue
		}
		if !slices.Contains(lengths, list.length) {
			return badValue(list.key, list.values, allowed)
		}
		lengths = []int{list.length}
		allowed = fmt.Sprintf("a list of %d values, like %s", list.length, list.key)
	}
	return nil
}
