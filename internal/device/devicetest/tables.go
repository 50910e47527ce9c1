package devicetest

import (
	"math/rand/v2"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
)

// stations is the number of sources in a trial of Inject, and of receivers in one of Sample.
const stations = 11

// addGradientLines adds CorrelateGradient's table. It selects the first row of b, and about half
// of the other positions along x and along y.
func (tr *trial) addGradientLines(r *rand.Rand, b grid.Box) {
	lo, hi := min(b.Min[grid.X], b.Min[grid.Y]), max(b.Max[grid.X], b.Max[grid.Y])
	var table []int
	for a := range 2 {
		selected := 0
		for i := lo; i < hi; i++ {
			line := -1
			if i == b.Min[a] || (i > b.Min[a] && i < b.Max[a] && r.IntN(2) == 0) {
				line = selected
				selected++
			}
			table = append(table, line)
		}
	}
	tr.addField(profileLayout(lo, hi), integers(table...))

	// The selected rows are numbered from 0, so the gradients' indices must start there.
	for a := range 3 {
		l := &tr.layouts[kernel.GradientX+a]
		l.Base += b.Min[grid.X]*l.SX + b.Min[grid.Y]*l.SY
	}
}

// profileLayout returns the layout of a table of two rows, which are indexed from lo up to hi.
func profileLayout(lo, hi int) device.Layout {
	return device.Dense(grid.Box{Min: grid.Index{0, 0, lo}, Max: grid.Index{2, 1, hi}})
}

// addInjectTables adds Inject's tables, with random strips that may begin above b and end below it.
func (tr *trial) addInjectTables(r *rand.Rand, b grid.Box) {
	var rows, strips, entries []float32
	for i := range b.Rows() {
		rows = append(rows, integers(len(strips)/kernel.StripWords)...)
		z := i[grid.Z] - r.IntN(kernel.Taps)
		for z < b.Max[grid.Z] && (len(strips) == 0 || r.IntN(4) > 0) {
			strips = append(strips, integers(z, len(entries)/kernel.EntryWords)...)
			for range 1 + r.IntN(4) {
				offset := r.IntN(stations*kernel.InjectTerms)*2*kernel.Taps + 1 + r.IntN(2*kernel.Taps-1)
				entries = append(entries, integers(offset)[0], r.Float32())
			}
			z += kernel.Taps + r.IntN(9)
		}
	}
	// One more row and one more strip say where the last ones end.
	rows = append(rows, integers(len(strips)/kernel.StripWords)...)
	strips = append(strips, integers(0, len(entries)/kernel.EntryWords)...)
	rowsLayout := device.Dense(b.Slab(grid.Z, 0, 1))
	rowsLayout.Words++

	amplitudes := noise(r, stations)
	depths := noise(r, stations*kernel.DepthWords+kernel.Taps)
	tr.addTable(amplitudes)
	tr.addField(rowsLayout, rows)
	tr.addTable(strips)
	tr.addTable(entries)
	tr.addTable(depths)
}

// addProbes adds Sample's table, with random probes within b, and makes the operation's box count them.
func (tr *trial) addProbes(r *rand.Rand, b grid.Box) {
	var probes []float32
	for range stations {
		var first, count grid.Index
		for a := range first {
			first[a] = b.Min[a] + r.IntN(b.Size()[a])
			count[a] = min(r.IntN(2*kernel.Taps), kernel.Taps, b.Max[a]-first[a])
		}
		probes = append(probes, integers(first[:]...)...)
		probes = append(probes, integers(count[:]...)...)
		probes = append(probes, noise(r, 3*kernel.Taps)...)
	}
	tr.addTable(probes)
	tr.op.On = grid.Box{Max: grid.Index{stations, 1, 1}}
}

// noise returns n random values between −1 and 1.
func noise(r *rand.Rand, n int) []float32 {
	v := make([]float32, n)
	for i := range v {
		v[i] = 2*r.Float32() - 1
	}
	return v
}

// integers returns words whose bits are the values as int32s.
func integers(values ...int) []float32 {
	words := make([]float32, len(values))
	for i, v := range values {
		words[i] = kernel.Integer(v)
	}
	return words
}
