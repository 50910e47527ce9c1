package earth

import (
	"errors"
	"slices"
	"sync"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/physics"
)

// A Reader gives windows of a model. It keeps the last few planes that it read,
// so concurrent calls take turns: open one for each thread that should run freely.
type Reader struct {
	model Model

	mu                          sync.Mutex
	vp, density, epsilon, delta field
	axis                        axisField
}

// Open opens the model's volumes.
func (m Model) Open() (*Reader, error) {
	r := &Reader{
		model: m, vp: field{Property: m.Property, inverted: true},
		density: field{Property: m.Density}, epsilon: field{Property: m.Epsilon}, delta: field{Property: m.Delta},
		axis: axisField{convention: m.convention(), tilt: field{Property: m.Tilt}, azimuth: field{Property: m.Azimuth}},
	}
	for _, f := range r.fields() {
		if err := f.open(); err != nil {
			return nil, errors.Join(err, r.Close())
		}
	}
	for _, f := range []*field{&r.vp, &r.density, &r.epsilon, &r.delta} {
		if err := f.smooth(m.Smoothing); err != nil {
			return nil, errors.Join(err, r.Close())
		}
	}
	return r, nil
}

func (r *Reader) fields() []*field {
	return []*field{&r.vp, &r.density, &r.epsilon, &r.delta, &r.axis.tilt, &r.axis.azimuth}
}

// Close closes the volumes.
func (r *Reader) Close() (err error) {
	for _, f := range r.fields() {
		err = errors.Join(err, f.close())
	}
	return err
}

// Velocity overwrites b with the velocity in m/s on g, which shares the model's frame and first sample.
// Outside g's box the edge values continue.
//
// With the model's own spacing the values are copied. Otherwise they are resampled in slowness, which
// keeps travel times, and stay within the model's range. A cell's value does not depend on b's box.
func (r *Reader) Velocity(g grid.Grid, b grid.Block) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.vp.resample(g, b)
}

// Properties fills rock.Box on g, reusing the slices' memory. Those of absent properties become nil.
// Each property is resampled as [Reader.Velocity] describes, but in its own values, and the axis as a line without sign.
// Delta is at most Epsilon, and the axis has unit length.
func (r *Reader) Properties(g grid.Grid, rock *physics.Properties) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	resize := func(values []float32, present bool) []float32 {
		if !present {
			return nil
		}
		return slices.Grow(values[:0], rock.Box.Cells())[:rock.Box.Cells()]
	}
	for i, values := range []*[]float32{&rock.VP, &rock.Density, &rock.Epsilon, &rock.Delta} {
		f := r.fields()[i]
		*values = resize(*values, f.present())
		if err := f.resample(g, grid.Block{Box: rock.Box, Data: *values}); err != nil {
			return err
		}
	}
	for i, epsilon := range rock.Epsilon {
		if rock.Delta[i] > epsilon {
			rock.Delta[i] = epsilon
		}
	}
	for a, values := range rock.Axis {
		rock.Axis[a] = resize(values, r.model.Anisotropic)
	}
	return r.axis.resample(g, rock.Box, rock.Axis)
}
