package inspect

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"os"
	"slices"

	"rtm.example/rtm/internal/sys/filekind"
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

// openArray opens an array file. The shape applies only to a raw file, which is read as one long
// trace if the shape is nil.
func openArray(path string, shape []int) (array, error) {
	switch formatOf(path) {
	case "rsf":
		return rsf.Open(path)
	case "npy":
		return npy.Open(path)
	}
	if shape != nil {
		return raw.Open(path, shape)
	}
	if err := filekind.Check(path); err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name a file in it", path)
	}
	bytes := info.Size()
	if bytes == 0 || bytes%4 != 0 {
		return nil, fmt.Errorf("%s has %d bytes, so it is not raw float32; if it is SEG-Y, SU, RSF or "+
			"NumPy, end its name in .sgy, .su, .rsf or .npy", path, bytes)
	}
	return raw.Open(path, []int{int(bytes / 4)})
}

// readArray fills in the summary of an RSF, .npy or raw file, which always holds a volume.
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
	s.Shape = shape
	s.Samples = shape[len(shape)-1]
	s.Traces = product(shape[:len(shape)-1])

	var stats sampleStats
	var swapped bool
	err = eachChunk(ctx, a, func(values []float32) {
		if stats.count == 0 && s.Format == "raw" {
			swapped = areSwappedVelocities(values)
		}
		stats.add(values)
	})
	if err != nil {
		return err
	}
	s.setValues(stats)
	s.Kind = Volume
	if stats.couldBeVelocity() || swapped {
		s.Kind = Velocity
	}
	if s.Format == "raw" && o.Model.Shape == nil {
		s.warn("it is read as raw little-endian float32, which has no shape of its own; give -shape NX,NZ " +
			"or NX,NY,NZ. If it is SEG-Y or SU, end its name in .sgy or .su")
		return nil
	}
	// Of these formats only RSF stores a spacing, so only there is the lack of a grid a fault.
	if err := s.findGrid(o.Model); err != nil && s.Format == "rsf" && s.Kind == Velocity {
		s.warn("%v", err)
	}
	s.checkVelocity(ctx, o)
	return nil
}

// areSwappedVelocities reports whether the values would all be velocities, in km/s, m/s or ft/s, if
// they were read in the other byte order. A raw file does not record its byte order.
func areSwappedVelocities(values []float32) bool {
	for _, v := range values {
		swapped := math.Float32frombits(bits.ReverseBytes32(math.Float32bits(v)))
		plausible := 0.1 < swapped && swapped < 30_000
		if !plausible {
			return false
		}
	}
	return true
}

// eachChunk visits all the samples of an array in order, at most chunkSamples at a time.
func eachChunk(ctx context.Context, a array, visit func([]float32)) error {
	// A chunk covers one index of each axis before this one, a range of this axis, and all of each
	// later axis.
	shape := a.Shape()
	axis := 0
	for product(shape[axis+1:]) > chunkSamples {
		axis++
	}
	total := product(shape)
	perIndex := product(shape[axis+1:])
	first := make([]int, len(shape))
	size := slices.Clone(shape)
	buffer := make([]float32, min(chunkSamples, total))
	for done := 0; done < total && ctx.Err() == nil; {
		for k := range axis + 1 {
			first[k] = done / product(shape[k+1:]) % shape[k]
			size[k] = 1
		}
		size[axis] = min(chunkSamples/perIndex, shape[axis]-first[axis])
		chunk := buffer[:size[axis]*perIndex]
		if err := a.Read(chunk, first, size); err != nil {
			return err
		}
		visit(chunk)
		done += len(chunk)
	}
	return ctx.Err()
}

func product(lengths []int) int {
	n := 1
	for _, length := range lengths {
		n *= length
	}
	return n
}
