// Package picture draws seismic images, gathers, models and surveys as PNG files.
package picture

import (
	"fmt"
	"io"

	"rtm.example/rtm/grid"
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
	const x, y, z = grid.X, grid.Y, grid.Z
	if g.Dims == 2 {
		q.panels = []panel{{GridAxes("", g, x, z), newSection(g, g.Box(), x, z, 2000, 1000)}}
		return q
	}
	slice := func(heading string, fixed, across, down int) panel {
		i := g.Shape[fixed] / 2
		heading = fmt.Sprintf(heading, GridRuler(g, fixed).First+float64(i)*g.Spacing[fixed])
		return panel{GridAxes(heading, g, across, down), newSection(g, g.Box().Slab(fixed, i, i+1), across, down, 900, 900)}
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

// WritePNG draws the picture.
func (q *QuickLook) WritePNG(w io.Writer) error {
	img, err := q.draw()
	if err != nil {
		return err
	}
	return encode(w, img)
}
