package earth

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/separable"
	"rtm.example/rtm/internal/volume"
	"rtm.example/rtm/internal/watch"
)

// chunkCells is the size of a thread's piece of the model. Changing it changes every digest.
const chunkCells = 1 << 19

// A summary is what the checks need to know of some cells. Values are in the volume's units.
type summary struct {
	min, max float32 // of the good cells: those that are positive and finite
	slowest  grid.Index
	bad      int
	firstBad grid.Index
	badValue float32
	faces    [3][2]float64 // the sums over the first and the last face of each axis
	hashes   []byte        // of each chunk in m/s, in order
	head     []float32     // the first chunk
	scale    float64       // to m/s
}

func scan(ctx context.Context, d volume.Description, units string, threads int) (summary, error) {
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
	scale := scaleOf(units, first.Data[0])
	boxes := []grid.Box{first.Box}
	if d.Source.Path != "" {
		boxes = chunks(d.Grid.Box())
	}

	parts := make([]summary, len(boxes))
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range max(1, threads) {
		group.Go(func() error {
			var buffer separable.Buffer
			for i := int(next.Add(1) - 1); i < len(boxes) && ctx.Err() == nil; i = int(next.Add(1) - 1) {
				b := buffer.Block(boxes[i])
				if err := v.Read(b); err != nil {
					return err
				}
				parts[i] = summarise(b, d.Grid.Shape, scale)
				watch.From(ctx).Advance(0, 4*len(b.Data))
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return summary{}, err
	}
	for _, p := range parts[1:] {
		parts[0].append(p)
	}
	return parts[0], nil
}

// chunks cuts a whole model into runs of consecutive rows, by its shape alone.
func chunks(b grid.Box) []grid.Box {
	n := b.Max
	rows := max(1, chunkCells/n[grid.Z])
	planes := max(1, rows/n[grid.Y])
	var boxes []grid.Box
	for x := 0; x < n[grid.X]; x += planes {
		for y := 0; y < n[grid.Y]; y += rows {
			boxes = append(boxes, b.Slab(grid.X, x, x+planes).Slab(grid.Y, y, y+rows).Intersect(b))
		}
	}
	return boxes
}

// summarise describes one chunk of a model of that shape.
func summarise(b grid.Block, shape grid.Index, scale float64) summary {
	s := summary{min: float32(math.Inf(1)), scale: scale}
	if b.Box.Min == (grid.Index{}) {
		s.head = slices.Clone(b.Data)
	}
	nz := b.Box.Size()[grid.Z]
	hash, bytes := sha256.New(), make([]byte, 4*nz)
	for i := range b.Box.Rows() {
		for z, v := range b.Row(i, nz) {
			if !(v >= s.min && v <= s.max) {
				s.outlier(grid.Index{i[grid.X], i[grid.Y], z}, v)
			}
			binary.LittleEndian.PutUint32(bytes[4*z:], math.Float32bits(metresPerSecond(v, scale)))
		}
		hash.Write(bytes)
	}
	s.hashes = hash.Sum(nil)
	for a, n := range shape {
		if n == 1 {
			continue
		}
		for side, at := range [2]int{0, n - 1} {
			for i := range b.Box.Slab(a, at, at+1).Intersect(b.Box).All() {
				s.faces[a][side] += float64(b.At(i))
			}
		}
	}
	return s
}

// outlier records a value outside the range so far.
func (s *summary) outlier(i grid.Index, v float32) {
	if !(v > 0 && v <= math.MaxFloat32) {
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
	if t.min < s.min {
		s.min, s.slowest = t.min, t.slowest
	}
	if s.bad == 0 {
		s.firstBad, s.badValue = t.firstBad, t.badValue
	}
	s.max, s.bad, s.hashes = max(s.max, t.max), s.bad+t.bad, append(s.hashes, t.hashes...)
	for a, sums := range t.faces {
		s.faces[a][0] += sums[0]
		s.faces[a][1] += sums[1]
	}
}
