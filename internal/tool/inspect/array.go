package inspect

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"os"
	"slices"

	"rtm.example/rtm/io/npy"
	"rtm.example/rtm/io/raw"
	"rtm.example/rtm/io/rsf"
)

// An array is an open RSF, .npy or raw file. Its last axis runs along a trace.
type array interface {
	Shape() []int
	Read(dst []float32, first, size []int) error
	Close() error
}

// openArray opens a raw file whose shape is not given as one long trace.
func openArray(path string, shape []int) (array, error) {
	switch formatOf(path) {
	case "rsf":
		return rsf.Open(path)
	case "npy":
		return npy.Open(path)
	}
	if shape == nil {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if size := info.Size(); info.IsDir() {
			return nil, fmt.Errorf("%s is a folder; name a file in it", path)
		} else if size == 0 || size%4 != 0 {
			return nil, fmt.Errorf("%s has %d bytes, so it is not raw float32; if it is SEG-Y, SU, RSF or NumPy, end its name in .sgy, .su, .rsf or .npy", path, size)
		}
		shape = []int{int(info.Size() / 4)}
	}
	return raw.Open(path, shape)
}

func (s *Summary) readArray(ctx context.Context, o Options) error {
	a, err := openArray(s.File, o.Model.Shape)
	if err != nil {
		return err
	}
	defer a.Close()
	shape := a.Shape()
	if len(shape) == 0 || product(shape) == 0 {
		return fmt.Errorf("%s has the shape %v, and so no traces; save the array again", s.File, shape)
	}
	s.Shape, s.Samples, s.Traces = shape, shape[len(shape)-1], product(shape[:len(shape)-1])
	var t tally
	var swapped bool
	err = eachChunk(ctx, a, func(values []float32) {
		swapped = swapped || t.count == 0 && s.Format == "raw" && speedsIfSwapped(values)
		t.add(values)
	})
	if err != nil {
		return err
	}
	s.adopt(t)
	if s.Kind = Volume; t.speeds() || swapped {
		s.Kind = Velocity
	}
	if s.Format == "raw" && o.Model.Shape == nil {
		s.warn("it is read as raw little-endian float32, which has no shape of its own; give -shape NX,NZ or NX,NY,NZ. If it is SEG-Y or SU, end its name in .sgy or .su")
		return nil
	}
	if err := s.place(o.Model); err != nil && s.Format == "rsf" && s.Kind == Velocity {
		s.warn("%v", err)
	}
	s.checkVelocity(ctx, o)
	return nil
}

// speedsIfSwapped reports whether values are velocities of the other byte order, which only a raw file cannot flag.
func speedsIfSwapped(values []float32) bool {
	return !slices.ContainsFunc(values, func(v float32) bool {
		v = math.Float32frombits(bits.ReverseBytes32(math.Float32bits(v)))
		return !(0.1 < v && v < 30_000)
	})
}

// eachChunk visits all the samples of an array, in order.
func eachChunk(ctx context.Context, a array, visit func([]float32)) error {
	shape, axis := a.Shape(), 0 // a chunk is a range on that axis, and all of those after it
	for product(shape[axis+1:]) > chunk {
		axis++
	}
	slab, first, size := product(shape[axis+1:]), make([]int, len(shape)), slices.Clone(shape)
	values := make([]float32, min(chunk, product(shape)))
	for done := 0; done < product(shape) && ctx.Err() == nil; done += size[axis] * slab {
		for k := range axis + 1 {
			first[k], size[k] = done/product(shape[k+1:])%shape[k], 1
		}
		size[axis] = min(chunk/slab, shape[axis]-first[axis])
		if err := a.Read(values[:size[axis]*slab], first, size); err != nil {
			return err
		}
		visit(values[:size[axis]*slab])
	}
	return ctx.Err()
}
