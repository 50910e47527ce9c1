// Package volume reads gridded models and writes images, as SEG-Y, SU, RSF, NumPy or raw float32.
// The extension of a file's name chooses its format.
//
// Reading takes two steps. One rank calls [Describe], which works out the grid from the file's
// headers and the keys of run.toml. Every rank can then [Open] that [Description] and read any box
// of the grid, without scanning the file again. [Image] does the writing.
package volume

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/filekind"
	"rtm.example/rtm/internal/sys/unit"
	"rtm.example/rtm/io/segy"
)

// A Format is a way to store a volume.
type Format int

// These are the formats, in order of how much they say about the grid.
const (
	FormatConstant Format = iota // There is no file, only one value.
	FormatRaw
	FormatNpy
	FormatRSF
	FormatSU
	FormatSEGY
)

// FormatOf returns the format that the extension of a path names. Any unknown extension means raw
// float32, and an empty path a constant.
func FormatOf(path string) Format {
	if path == "" {
		return FormatConstant
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".sgy", ".segy":
		return FormatSEGY
	case ".su":
		return FormatSU
	case ".rsf", ".hh", ".h":
		return FormatRSF
	case ".npy":
		return FormatNpy
	}
	return FormatRaw
}

// A Source says where one parameter of a model, such as velocity, comes from.
type Source struct {
	// Key is the key of run.toml that names the parameter, such as "model.vp".
	Key string
	// Path names the file. If it is "", the parameter has the value Constant everywhere.
	Path     string
	Constant float64
	// Positive says that the parameter cannot be zero, so that a trace of zeros is padding.
	Positive bool

	// The rest are the keys of the [model] table that have these names. They are zero if not set.
	Shape           []int
	Spacing, Origin []float64
	Azimuth         *float64
	LengthUnits     string
	Headers         segy.Remap
	MixedShapes     bool
	// SampleFormat is the code for model.sample_format.
	SampleFormat int
	// Axes is this parameter's own entry in model.axes.
	Axes string
}

// Name names the parameter by its key and, if it has one, its file.
func (s Source) Name() string {
	if s.Path == "" {
		return s.Key
	}
	return s.Key + " (" + s.Path + ")"
}

// HasOwnAxes reports whether the source's format says which axis is depth, and gives the spacing.
func (s Source) HasOwnAxes() bool { return FormatOf(s.Path) >= FormatRSF }

// HasHeaders reports whether the source's format has trace headers.
func (s Source) HasHeaders() bool { return FormatOf(s.Path) >= FormatSU }

// A Description is all that a rank needs to [Open] a source. It is small enough to broadcast.
type Description struct {
	Source Source
	// Grid is in metres, whatever the unit of the file.
	Grid grid.Grid
	// Lines holds the inline and crossline numbers of a 3D SEG-Y or SU file.
	Lines    LineNumbers
	Warnings []string
	// Ambiguities lists the questions about the geometry that the user must answer with a key. A
	// migration refuses the file until then, but it can still be read and shown.
	Ambiguities []string
	// Rough says that Grid was fitted to coordinates that scatter by more than their rounding.
	Rough bool
	// LengthsFromFile says that some of the grid's lengths come from the file and not from the keys.
	LengthsFromFile bool
	// Feet says that the file's lengths were read as feet, and LengthUnitStated that it names their unit.
	Feet, LengthUnitStated bool
	// Unit is the unit of the values, and Label says what they are, if the file states those.
	Unit  unit.Unit
	Label string
	// Conversion, if the caller sets it, is a unit from which the values are converted as they are read.
	Conversion unit.Unit

	// Order says which trace of a SEG-Y or SU file holds each column.
	Order Order
	// Weighted says that some trace of integers has a weighting factor, in bytes 169-170.
	Weighted bool
	// Transduced says that some trace has a transduction constant that converts it to m/s.
	Transduced bool
	// Storage says in which order and direction the file holds the axes.
	Storage Storage
	// SamplesBelow is the number of samples of each column that the file holds below Grid.
	SamplesBelow int
	// Ground is nil, or holds the depth index of the first sample under a surface in each column,
	// with y fastest. The samples above it are read as copies of it.
	Ground []int32
}

// Describe works out the grid of a source, and checks everything but its values.
func Describe(s Source) (Description, error) {
	if err := s.checkKeys(); err != nil {
		return Description{}, err
	}
	d := Description{Source: s}
	var err error
	switch FormatOf(s.Path) {
	case FormatConstant:
		d.Grid, err = s.gridFromKeys(s.Shape, "a constant")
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
		return Description{}, fmt.Errorf("%s: %w", s.Key, filekind.Explain(s.Path, err))
	}
	if err := checkLimits(d.Grid); err != nil {
		return Description{}, fmt.Errorf("%s: %w", s.Key, err)
	}
	return d, nil
}

// DownTo returns d cut off at a depth. It keeps the first sample that reaches that depth, and at
// least two samples.
func (d Description) DownTo(depth float64) Description {
	const rounding = 1e-3 // of a cell
	nz := d.Grid.Shape[grid.Z]
	last := math.Ceil((depth-d.Grid.Frame.Origin[grid.Z])/d.Grid.Spacing[grid.Z] - rounding)
	kept := int(min(max(last+1, 2), float64(nz)))
	d.Grid.Shape[grid.Z] = kept
	d.SamplesBelow += nz - kept
	return d
}

// CheckUnambiguous returns the first of the description's ambiguities as an error, if it has any.
func (d Description) CheckUnambiguous() error {
	if len(d.Ambiguities) == 0 {
		return nil
	}
	return fmt.Errorf("%s: %s", d.Source.Key, d.Ambiguities[0])
}

func (d *Description) addWarning(format string, values ...any) {
	d.Warnings = append(d.Warnings, d.Source.Path+": "+fmt.Sprintf(format, values...))
}

func (d *Description) addAmbiguity(format string, values ...any) {
	d.Ambiguities = append(d.Ambiguities, d.Source.Path+": "+fmt.Sprintf(format, values...))
}
