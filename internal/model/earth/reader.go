package earth

import (
	"errors"
	"slices"
	"sync"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/physics"
)

// A Reader reads windows of a model. It keeps the last few planes that it read, so concurrent calls
// take turns. Open one for each thread that should run freely.
type Reader struct {
	model Model

	mu                          sync.Mutex
	vp, density, epsilon, delta propertyReader
	axis                        axisReader
	// densityAgain reads the density for the compliance. A reader is quick only while it moves toward
	// greater x, so the filters of the compliance and of the density cannot share one.
	densityAgain propertyReader
	bandLimited  bandLimiter
}

// Open opens the volumes of the model.
func (m Model) Open() (*Reader, error) {
	r := &Reader{
		model:        m,
		densityAgain: propertyReader{Property: m.Density},
		vp:           propertyReader{Property: m.Property, reciprocal: true},
		density:      propertyReader{Property: m.Density},
		epsilon:      propertyReader{Property: m.Epsilon},
		delta:        propertyReader{Property: m.Delta},
		axis: axisReader{
			convention: m.angleConvention(),
			tilt:       propertyReader{Property: m.Tilt},
			azimuth:    propertyReader{Property: m.Azimuth},
		},
	}
	for _, p := range r.parameters() {
		if err := p.open(); err != nil {
			return nil, errors.Join(err, r.Close())
		}
	}
	for _, p := range r.scalars() {
		if err := p.enableSmoothing(m.Smoothing); err != nil {
			return nil, errors.Join(err, r.Close())
		}
	}
	return r, nil
}

// scalarParameters is the number of parameters that come before the two angles. Only they are smoothed.
const scalarParameters = 4

// scalars returns the readers of those parameters in the order of [Model.properties], and then the
// second reader of the density.
func (r *Reader) scalars() []*propertyReader {
	return []*propertyReader{&r.vp, &r.density, &r.epsilon, &r.delta, &r.densityAgain}
}

// parameters returns all the readers.
func (r *Reader) parameters() []*propertyReader {
	return append(r.scalars(), &r.axis.tilt, &r.axis.azimuth)
}

// Close closes the volumes.
func (r *Reader) Close() error {
	var err error
	for _, p := range r.parameters() {
		err = errors.Join(err, p.close())
	}
	return err
}

// Velocity overwrites b with the velocity, in m/s, on a grid g that shares the model's frame and first
// sample. The box of b may reach outside g, where the values at the edges continue.
//
// At the model's own spacing the values are copied. At any other they are resampled in slowness,
// which keeps travel times, and they stay within the model's range. The value of a cell does not
// depend on the box of b.
func (r *Reader) Velocity(g grid.Grid, b grid.Block) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.vp.resample(g, b)
}

// Properties fills medium with all the parameters on medium.Box of g, at medium.Depths if there
// are any. It reuses the memory of the slices, and sets those of absent parameters to nil.
//
// The velocity is resampled as by [Reader.Velocity], and density, ε and δ likewise but not as
// reciprocals. The symmetry axis is averaged as a direction without sign, and has unit length. In the
// result δ never exceeds ε.
//
// If medium.BandLimited is set, and g is not the grid of the velocity, the scalar parameters are
// instead resampled as bandlimit.go describes.
func (r *Reader) Properties(g grid.Grid, medium *physics.Properties) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	cells := medium.Box.Cells()
	resize := func(values []float32, present bool) []float32 {
		if !present {
			return nil
		}
		return slices.Grow(values[:0], cells)[:cells]
	}
	medium.VP = resize(medium.VP, true)
	medium.Density = resize(medium.Density, r.density.present())
	medium.Epsilon = resize(medium.Epsilon, r.epsilon.present())
	medium.Delta = resize(medium.Delta, r.delta.present())
	to, resample := target{g, medium.Depths}, r.interpolate
	if medium.BandLimited && r.model.isBandLimitedOn(to) {
		resample = r.bandLimit
	}
	if err := resample(to, medium); err != nil {
		return err
	}
	for i, epsilon := range medium.Epsilon {
		if medium.Delta[i] > epsilon {
			medium.Delta[i] = epsilon
		}
	}
	if medium.WithoutAxis {
		medium.Axis = [3][]float32{}
		return nil
	}
	for a, values := range medium.Axis {
		medium.Axis[a] = resize(values, r.model.Anisotropic)
	}
	return r.axis.resample(to, medium.Box, medium.Axis)
}

// interpolate fills the scalar parameters of the medium with values that lie within their ranges.
func (r *Reader) interpolate(g target, medium *physics.Properties) error {
	readers := r.scalars()
	for i, values := range [][]float32{medium.VP, medium.Density, medium.Epsilon, medium.Delta} {
		if err := readers[i].resampleTo(g, grid.Block{Box: medium.Box, Data: values}); err != nil {
			return err
		}
	}
	return nil
}

// MemoryBytes estimates the memory that the model and one [Reader] hold, for windows of g that are
// breadth metres wide along y. That is the tables with an entry for each column, and the planes that
// are kept for smoothing and band-limiting.
func (m Model) MemoryBytes(g grid.Grid, breadth float64) int {
	seabed := len(m.Smoothing.Seabed.Depths)
	words := 2*len(m.Surface.Depths) + seabed // The stack's manifest holds a copy of the surface.
	if m.BandLimitedOn(g) {
		words += m.bandLimitingWords(g, breadth)
	}
	for i, p := range m.properties() {
		d := p.Volume
		words += len(d.Ground) + len(d.Order.Table)*d.Grid.Shape[grid.Y]
		if i < scalarParameters && p.varies() && m.Smoothing.Sigma != (grid.Point{}) {
			words += m.Smoothing.cachedCells(d.Grid, breadth) + seabed
		}
	}
	return 4 * words
}
