package devicetest

import (
	"math"
	"math/rand/v2"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
)

// A trial is one operation on fields of noise, laid out in one buffer as an arena would.
type trial struct {
	op      device.Op
	memory  []float32
	layouts []device.Layout
	starts  []int
	output  map[int]bool // the words that the operation may write
}

func newTrial(r *rand.Rand, kind kernel.Kind, s *kernel.Stencil, b grid.Box) *trial {
	if kind == kernel.Pack || kind == kernel.Unpack {
		b = b.Slab(grid.Z, b.Min[grid.Z]+20, b.Max[grid.Z]+20) // snapshots lie inside the model
	}
	axes := grid.Axes(s.Dims)
	tr := &trial{op: device.Op{Kind: kind, On: b, Stencil: s, Axis: axes[r.IntN(len(axes))]}, output: map[int]bool{}}
	var along grid.Index
	along[tr.op.Axis] = s.Radius
	stencil, plain, dense := device.Padded(b, s.Reach()), device.Padded(b, grid.Index{}), device.Dense(b)
	profile := device.Dense(grid.Box{Min: grid.Index{0, 0, b.Min[tr.op.Axis]}, Max: grid.Index{2, 1, b.Max[tr.op.Axis]}})
	frames := dense
	frames.Words *= kernel.Taps
	tr.op.Stride = dense.Words
	copy(tr.op.Taps[:], noise(r, kernel.Taps))
	for _, l := range map[kernel.Kind][]device.Layout{
		kernel.AcousticStep:      {stencil, stencil, plain},
		kernel.CPMLPsi:           {device.Padded(b, along), stencil, profile},
		kernel.CPMLZeta:          {stencil, stencil, plain, device.Padded(b, along), plain, profile},
		kernel.Triad:             {stencil, stencil, plain},
		kernel.Flux:              {stencil, plain, stencil, stencil, stencil},
		kernel.DensityStep:       {stencil, plain, plain, stencil, stencil, stencil},
		kernel.AxialFlux:         {stencil, plain, stencil, stencil, plain, stencil, plain, plain, dense, plain},
		kernel.TTIStep:           {stencil, plain, plain, stencil, stencil, stencil, stencil, stencil, stencil, stencil},
		kernel.Mirror:            {device.Padded(b.Slab(grid.Z, b.Min[grid.Z], 2*b.Max[grid.Z]-b.Min[grid.Z]), grid.Index{})},
		kernel.Zero:              {stencil},
		kernel.Copy:              {dense, stencil},
		kernel.Interpolate:       {stencil, frames},
		kernel.Correlate:         {plain, dense, stencil},
		kernel.CorrelateGradient: {plain, dense, plain, dense, stencil},
		kernel.Pack:              {device.Packed(b), stencil},
		kernel.Unpack:            {plain, device.Packed(b)},
		kernel.Inject:            {stencil, plain},
		kernel.Sample:            {device.Dense(device.Row(points)), stencil},
	}[kind] {
		tr.field(l, noise(r, l.Words))
	}
	tr.allow(0, b)
	switch kind {
	case kernel.CPMLZeta:
		tr.allow(4, b)
	case kernel.Mirror:
		tr.op.Stride = 2*b.Max[grid.Z] - 1
	case kernel.Flux:
		for _, a := range axes {
			tr.allow(a, b)
		}
	case kernel.AxialFlux:
		tr.allow(1, b)
	case kernel.Pack:
		tr.output = map[int]bool{}
		tr.allow(0, tr.layouts[0].Box)
	case kernel.CorrelateGradient:
		tr.lines(r, b)
	case kernel.Inject:
		tr.strips(r, b)
	case kernel.Sample:
		tr.output = map[int]bool{}
		tr.allow(0, tr.layouts[0].Box)
		tr.probes(r, b)
	}
	return tr
}

const points = 11

func (tr *trial) strips(r *rand.Rand, b grid.Box) {
	var rows, strips, entries []float32
	for i := range b.Rows() {
		rows = append(rows, integers(len(strips)/kernel.StripWords)...)
		for z := i[grid.Z] - r.IntN(kernel.Taps); z < b.Max[grid.Z] && (len(strips) == 0 || r.IntN(4) > 0); z += kernel.Taps + r.IntN(9) {
			strips = append(strips, integers(z, len(entries)/2)...)
			for range 1 + r.IntN(4) {
				entries = append(entries, integers(r.IntN(points)*2*kernel.Taps + 1 + r.IntN(2*kernel.Taps-1))[0], r.Float32())
			}
		}
	}
	tr.table(noise(r, points))
	index := device.Dense(b.Slab(grid.Z, 0, 1))
	index.Words++
	tr.field(index, append(rows, integers(len(strips)/kernel.StripWords)...))
	for _, table := range [][]float32{append(strips, integers(0, len(entries)/2)...), entries, noise(r, (2*points+1)*kernel.Taps)} {
		tr.table(table)
	}
}

func (tr *trial) probes(r *rand.Rand, b grid.Box) {
	var probes []float32
	for range points {
		var first, count grid.Index
		for a := range first {
			first[a] = b.Min[a] + r.IntN(b.Size()[a])
			count[a] = min(r.IntN(2*kernel.Taps), kernel.Taps, b.Max[a]-first[a])
		}
		probes = append(append(append(probes, integers(first[:]...)...), integers(count[:]...)...), noise(r, 3*kernel.Taps)...)
	}
	tr.table(probes)
	tr.op.On = grid.Box{Max: grid.Index{points, 1, 1}}
}

func (tr *trial) table(words []float32) { tr.field(device.Dense(device.Row(len(words))), words) }

// field adds the next argument, followed by guard words.
func (tr *trial) field(l device.Layout, words []float32) {
	tr.layouts, tr.starts = append(tr.layouts, l), append(tr.starts, len(tr.memory))
	tr.memory = append(tr.memory, words...)
	for range device.Footprint(l.Words) - l.Words {
		tr.memory = append(tr.memory, float32(math.NaN()))
	}
}

func (tr *trial) allow(field int, b grid.Box) {
	for i := range b.All() {
		tr.output[tr.starts[field]+tr.layouts[field].Offset(i)] = true
	}
}

// close reports whether two results for an output word differ only by rounding.
func (tr *trial) close(word int, got, want float32) bool {
	if !tr.output[word] {
		return false
	}
	if tr.op.Kind == kernel.Pack && word%kernel.BlockWords != 0 {
		const bits = kernel.PackedBits
		for shift := 0; shift < 32; shift += bits {
			if d := int(int32(math.Float32bits(got)<<shift)>>(32-bits)) - int(int32(math.Float32bits(want)<<shift)>>(32-bits)); d*d > 1 {
				return false
			}
		}
		return true
	}
	return math.Abs(float64(got-want)) <= 3e-6*max(1, math.Abs(float64(want)))
}

// run returns the memory after the operation has run on those boxes.
func (tr *trial) run(t *testing.T, d device.Device, on []grid.Box) []float32 {
	buffer, err := d.Alloc(len(tr.memory))
	if err != nil {
		t.Fatal(err)
	}
	defer buffer.Free()
	s, err := d.Stream(false)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	all, op, after := device.Span{Buffer: buffer, Words: len(tr.memory)}, tr.op, make([]float32, len(tr.memory))
	for i, l := range tr.layouts {
		op.Fields[i] = all.Place(l, tr.starts[i])
	}
	s.Write(all, tr.memory)
	s.Run(on, []device.Op{op})
	s.Read(after, all)
	if err := s.Wait(); err != nil {
		t.Fatal(err)
	}
	return after
}

func noise(r *rand.Rand, n int) []float32 {
	v := make([]float32, n)
	for i := range v {
		v[i] = 2*r.Float32() - 1
	}
	return v
}

func integers(values ...int) []float32 {
	words := make([]float32, len(values))
	for i, v := range values {
		words[i] = math.Float32frombits(uint32(int32(v)))
	}
	return words
}
