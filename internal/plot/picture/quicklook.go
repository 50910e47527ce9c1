package picture

import (
	"fmt"
	"io"

	"rtm.example/rtm/grid"
)

// A QuickLook is a picture of an image in grey sections. It shows all of a 2D image, or the central
// inline, crossline and depth slice of a 3D one. It collects them block by block, so the image need
// not be in memory. It is not safe for concurrent use.
type QuickLook struct {
	title, subtitle string
	panels          []panel
}

// A panel is one section of a quick look, with its heading and scales.
type panel struct {
	Axes
	section *section
}

// NewQuickLook returns a blank quick look of an image on g. The title is drawn as plain text.
func NewQuickLook(g grid.Grid, title string) *QuickLook {
	const x, y, z = grid.X, grid.Y, grid.Z
	q := &QuickLook{title: title, subtitle: g.String()}
	if g.Dims == 2 {
		q.panels = []panel{{gridAxes("", g, x, z), newSection(g, g.Box(), x, z, 2000, 1000)}}
		return q
	}
	q.panels = []panel{
		centralPanel(g, "Inline at x = %.0f m", x, y, z),
		centralPanel(g, "Crossline at y = %.0f m", y, x, z),
		centralPanel(g, "Depth slice at %.0f m", z, x, y),
	}
	return q
}

// centralPanel returns the panel of the plane through the middle of the axis fixed. Its heading is
// a format for the position of that plane.
func centralPanel(g grid.Grid, heading string, fixed, across, down int) panel {
	const maxSamples = 900
	i := g.Shape[fixed] / 2
	position := GridRuler(g, fixed).First + float64(i)*g.Spacing[fixed]
	return panel{
		Axes:    gridAxes(fmt.Sprintf(heading, position), g, across, down),
		section: newSection(g, g.Box().Slab(fixed, i, i+1), across, down, maxSamples, maxSamples),
	}
}

// Add adds a block of the image. Blocks may come in any order, but each cell must come only once.
func (q *QuickLook) Add(b grid.Block) {
	for _, p := range q.panels {
		p.section.add(b)
	}
}

// WritePNG draws the picture and writes it to w.
func (q *QuickLook) WritePNG(w io.Writer) error {
	img, err := q.draw()
	if err != nil {
		return err
	}
	return encodePNG(w, img)
}
