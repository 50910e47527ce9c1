// Package picture draws seismic images as PNG files.
package picture

import (
	"fmt"
	"image/png"
	"io"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/atomicfile"
)

// A QuickLook collects, from the blocks of an image, the grey sections that summarise it:
// all of a 2D image, or the central inline, crossline and depth slice of a 3D one.
// It is not safe for concurrent use.
type QuickLook struct {
	title, subtitle string
	panels          []panel
}

// NewQuickLook returns a blank quick look of an image on g. The title is drawn as plain text.
func NewQuickLook(g grid.Grid, title string) *QuickLook {
	q := &QuickLook{title: title, subtitle: g.String()}
	x, y, z := newRuler(g, grid.X), newRuler(g, grid.Y), newRuler(g, grid.Z)
	if g.Dims == 2 {
		q.panels = []panel{{across: x, down: z, section: newSection(g, g.Box(), x.axis, z.axis, 2000, 1000)}}
		return q
	}
	slice := func(heading string, fixed, across, down ruler) panel {
		i := g.Shape[fixed.axis] / 2
		heading = fmt.Sprintf(heading, fixed.first+float64(i)*g.Spacing[fixed.axis])
		return panel{heading, across, down, newSection(g, g.Box().Slab(fixed.axis, i, i+1), across.axis, down.axis, 900, 900)}
	}
	q.panels = []panel{
		slice("Inline at x = %.0f m", x, y, z),
		slice("Crossline at y = %.0f m", y, x, z),
		slice("Depth slice at %.0f m", z, x, y),
	}
	return q
}

// Add takes in a block of the image. Blocks may come in any order, but each cell only once.
func (q *QuickLook) Add(b grid.Block) {
	for _, p := range q.panels {
		p.section.add(b)
	}
}

// Write draws the picture and saves it as a PNG file, whole or not at all.
func (q *QuickLook) Write(path string) error {
	img, err := q.draw()
	if err != nil {
		return fmt.Errorf("drawing %s: %w", path, err)
	}
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return atomicfile.Write(path, func(w io.Writer) error { return encoder.Encode(w, img) })
}

// A ruler is the scale of one grid axis, in metres.
type ruler struct {
	axis          int
	label         string
	first, length float64
}

// newRuler measures in map coordinates if the grid lies along the map's axes, else from its first sample.
func newRuler(g grid.Grid, axis int) ruler {
	const tilt = 1e-4 // radians; a frame fitted to rounded headers is never exactly aligned
	along := func(v [2]float64, a int) bool { return v[a] > 0 && math.Abs(v[1-a]) < tilt }
	name := [...]string{"x", "y", "Depth"}[axis]
	r := ruler{axis, name + " (m)", g.Frame.Origin[axis], max(g.Extent()[axis], g.Spacing[axis])}
	switch {
	case axis == grid.Z, along(g.Frame.X, grid.X) && (g.Dims == 2 || along(g.Frame.Y, grid.Y)):
	case g.Dims == 2:
		r.label, r.first = "Distance along the line (m)", 0
	default:
		r.label, r.first = "Distance along "+name+" (m)", 0
	}
	return r
}

// ticks returns the multiples of a round step (1, 2 or 5 times a power of ten) that lie on the ruler,
// no closer than gap pixels when it is drawn that many pixels long.
func (r ruler) ticks(pixels int, gap float64) []float64 {
	least := r.length * gap / float64(pixels)
	decade := math.Pow(10, math.Floor(math.Log10(least)))
	step := 10 * decade
	for _, m := range []float64{5, 2, 1} {
		if m*decade >= least {
			step = m * decade
		}
	}
	const rounding = 1e-3 // of a step
	var ticks []float64
	for k := int(math.Ceil(r.first/step - rounding)); float64(k) <= (r.first+r.length)/step+rounding; k++ {
		ticks = append(ticks, float64(k)*step)
	}
	return ticks
}
