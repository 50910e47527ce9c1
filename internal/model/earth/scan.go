package earth

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/separable"
	"rtm.example/rtm/internal/model/volume"
)

// chunkCells is the size of a thread's piece of the model. Changing it changes every digest.
const chunkCells = 1 << 19

// A summary is what the checks need to know of some cells. Values are in the volume's units.
type summary struct {
	floor    float32
	min, max float32   // of the good cells: those that are finite and above floor
	greatest []float32 // at each depth
	slowest  grid.Index
	bad      int
	firstBad grid.Index
	badValue float32
	hashes   []byte    // of each scaled chunk, in order
	head     []float32 // the first chunk
	scale    float64   // to SI units
}

// scan summarises a volume. scaleOf gives the factor to SI units of a volume that holds a value.
func scan(ctx context.Context, d volume.Description, floor float32, scaleOf func(float32) float64, threads int) (summary, error) {
	v, err := volume.Open(d)
	if err != nil {
		return summary{}, err
	}
	defer v.Close()

	// One cell settles the units: a model with values on both sides of the threshold is refused under either.
	first := grid.NewBlock(grid.Box{Max: grid.Index{1, 1, 1}})
	if err := v.Read(first); err != nil {
		return summary{}, err
	}
	scale := scaleOf(first.Data[0])
	boxes := []grid.Box{first.Box}
	if d.Source.Path != "" {
		boxes = chunks(d.Grid.Box())
	}

	parts, err := inParallel(ctx, boxes, threads, func(next iter.Seq2[grid.Box, *summary]) error {
		var buffer separable.Buffer
		for box, part := range next {
			b := buffer.Block(box)
			if err := v.Read(b); err != nil {
				return err
			}
			*part = summarise(b, floor, scale)
		}
		return nil
	})
	if err != nil {
		return summary{}, err
	}
	for _, p := range parts[1:] {
		parts[0].append(p)
	}
	return parts[0], nil
}

// chunks cuts a whole model into runs of consecutive rows, by its shape alone.
func chunks(b grid.Box) []grid.Box {
	rows := max(1, chunkCells/b.Max[grid.Z])
	return cut(b, max(1, rows/b.Max[grid.Y]), rows)
}

// cut cuts a whole model into boxes of nx by ny rows, in memory order.
func cut(b grid.Box, nx, ny int) []grid.Box {
	var boxes []grid.Box
	for x := 0; x < b.Max[grid.X]; x += nx {
		for y := 0; y < b.Max[grid.Y]; y += ny {
			boxes = append(boxes, b.Slab(grid.X, x, x+nx).Slab(grid.Y, y, y+ny).Intersect(b))
		}
	}
	return boxes
}

// summarise describes one chunk of a model.
func summarise(b grid.Block, floor float32, scale float64) summary {
	s := summary{floor: floor, min: float32(math.Inf(1)), max: float32(math.Inf(-1)), scale: scale}
	if b.Box.Min == (grid.Index{}) {
		s.head = slices.Clone(b.Data)
	}
	nz := b.Box.Size()[grid.Z]
	s.greatest = greatestByDepth(b)
	hash, bytes := sha256.New(), make([]byte, 4*nz)
	for i := range b.Box.Rows() {
		for z, v := range b.Row(i, nz) {
			if !(v >= s.min && v <= s.max) {
				s.outlier(grid.Index{i[grid.X], i[grid.Y], z}, v)
			}
			binary.LittleEndian.PutUint32(bytes[4*z:], math.Float32bits(scaled(v, scale)))
		}
		hash.Write(bytes)
	}
	s.hashes = hash.Sum(nil)
	return s
}

// outlier records a value outside the range so far.
func (s *summary) outlier(i grid.Index, v float32) {
	if !(v > s.floor && v <= math.MaxFloat32) {
		if s.bad == 0 {
			s.firstBad, s.badValue = i, v
		}
		s.bad++
		return
	}
	if v < s.min {
		s.min, s.slowest = v, i
	}
	s.max = max(s.max, v)
}

// append extends s by the cells that follow it.
func (s *summary) append(t summary) {
	raise(s.greatest, t.greatest)
	if t.min < s.min {
		s.min, s.slowest = t.min, t.slowest
	}
	if s.bad == 0 {
		s.firstBad, s.badValue = t.firstBad, t.badValue
	}
	s.max, s.bad, s.hashes = max(s.max, t.max), s.bad+t.bad, append(s.hashes, t.hashes...)
}
