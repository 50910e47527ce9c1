// Package volume reads models and writes images, choosing the format by the file's extension.
package volume

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
)

// A Source says where a model parameter comes from.
type Source struct {
	Key      string // the key that names it, such as "model.vp"
	Path     string // "" for a constant
	Constant float64
	Positive bool // no value can be zero, so a trace of zeros is padding

	// The keys of [model] that have these names; zero when not set.
	Shape           []int
	Spacing, Origin []float64
	Azimuth         *float64
	LengthUnits     string
	Headers         segy.Remap
	Axes            string // this parameter's entry in model.axes
	MixedShapes     bool
}

// A Description is what one rank learns about a source, for every rank to [Open] it.
type Description struct {
	Source          Source
	Grid            grid.Grid // in metres
	Lines           LineNumbers
	Warnings        []string
	Ambiguities     []string // what a migration refuses until a key settles it, though the file can be read and shown
	LengthsFromFile bool     // some of the grid's lengths come from the file
	Feet            bool     // those were read as feet
	Unit            string   // of the values, if the file says

	Order        Order // of a SEG-Y or SU file's traces
	Storage      Storage
	SamplesBelow int // samples of each column that lie below Grid
	// Ground is nil, or has the index of the first rock in each column, y fastest. The samples above it read as it does.
	Ground []int32
}

// A Format is a kind of file.
type Format int

const (
	FormatConstant Format = iota
	FormatRaw
	FormatNpy
	FormatRSF
	FormatSU
	FormatSEGY
)

func FormatOf(path string) Format {
	if path == "" {
		return FormatConstant
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".sgy", ".segy":
		return FormatSEGY
	case ".su":
		return FormatSU
	case ".rsf", ".hh":
		return FormatRSF
	case ".npy":
		return FormatNpy
	}
	return FormatRaw
}

// HasOwnAxes reports whether the source's format says which axis is depth, and how long its steps are.
func (s Source) HasOwnAxes() bool { return FormatOf(s.Path) >= FormatRSF }

// HasHeaders reports whether the source's format has trace headers.
func (s Source) HasHeaders() bool { return FormatOf(s.Path) >= FormatSU }

// Describe finds a source's grid, and checks everything but its values.
func Describe(s Source) (Description, error) {
	d := Description{Source: s}
	if err := s.checkKeys(); err != nil {
		return Description{}, err
	}
	var err error
	switch FormatOf(s.Path) {
	case FormatConstant:
		d.Grid, err = s.keyedGrid(s.Shape, "a constant")
	case FormatRaw:
		err = d.describeRaw()
	case FormatNpy:
		err = d.describeNpy()
	case FormatRSF:
		err = d.describeRSF()
	default:
		err = d.describeTraces()
	}
	if err != nil {
		return Description{}, fmt.Errorf("%s: %w", s.Key, err)
	}
	if err := checkReach(d.Grid); err != nil {
		return Description{}, fmt.Errorf("%s: %w", s.Key, err)
	}
	return d, nil
}

// checkReach refuses a grid that lies beyond any map, where no later arithmetic would hold.
func checkReach(g grid.Grid) error {
	const farthest = 1e9 // m; an easting with its zone in front stays under 1e8
	if far := max(maxCoordinate(g), math.Abs(g.Frame.Origin[grid.Z])+g.Extent()[grid.Z]); !(far < farthest) {
		return fmt.Errorf("its grid of %v reaches %.3g m from the map's origin; correct its headers, or model.spacing and model.origin", g, far)
	}
	return checkDepths(g.Shape[grid.Z])
}

// DownTo returns d without the samples below the first one that reaches a depth. It keeps at least two.
func (d Description) DownTo(depth float64) Description {
	const rounding = 1e-3 // of a cell
	n := &d.Grid.Shape[grid.Z]
	last := math.Ceil((depth-d.Grid.Frame.Origin[grid.Z])/d.Grid.Spacing[grid.Z] - rounding)
	kept := int(min(max(last+1, 2), float64(*n)))
	d.SamplesBelow, *n = d.SamplesBelow+*n-kept, kept
	return d
}

func (d *Description) warn(format string, values ...any) {
	d.Warnings = append(d.Warnings, d.Source.Path+": "+fmt.Sprintf(format, values...))
}

func (d *Description) doubt(format string, values ...any) {
	d.Ambiguities = append(d.Ambiguities, d.Source.Path+": "+fmt.Sprintf(format, values...))
}

// CheckUnambiguous returns the first of the description's doubts as an error, or nil if it has none.
func (d Description) CheckUnambiguous() error {
	if len(d.Ambiguities) == 0 {
		return nil
	}
	return fmt.Errorf("%s: %s", d.Source.Key, d.Ambiguities[0])
}
