package picture

import (
	"image"
	"io"
	"strings"

	"gonum.org/v1/plot/text"
)

// A Figure is a page of plots in rows.
type Figure struct {
	Title string
	Notes []string // in red, under the title
	Rows  []Row
}

// A Row is plots of one height, side by side, over the key to their marks.
type Row struct {
	Plots []Plot
	// Height is in pixels, and the plots share the page's width equally.
	// With 0 they keep their true shapes, unless those would be slivers.
	Height int
}

// A Plot is marks over a raster.
type Plot struct {
	Axes
	Raster Raster
	Marks  []Marks
}

// Sizes on a figure, in pixels.
const (
	figureWidth, MaxRowHeight = 1500, 520
	aboveRow, belowRow        = 40, 96
	noteHeight                = 20
)

// WritePNG draws the figure.
func (f Figure) WritePNG(w io.Writer) error { return encode(w, f.draw()) }

func (f Figure) draw() image.Image {
	const textWidth = figureWidth - leftMargin - rightMargin
	red := newPage(image.Pt(1, 1)).style(tickSize, text.XLeft, text.YTop)
	red.Color = Red.rgba()
	var lines []string
	for _, note := range f.Notes {
		lines = append(lines, wrap(note, red, textWidth)...)
	}
	rects, bottom := make([][]image.Rectangle, len(f.Rows)), 50+noteHeight*len(lines)
	for i, row := range f.Rows {
		rects[i] = row.layout(bottom + aboveRow)
		bottom = rects[i][0].Max.Y + belowRow
	}
	pg := newPage(image.Pt(figureWidth, bottom))
	style := pg.style(titleSize, text.XLeft, text.YTop)
	pg.write(fit(f.Title, style, textWidth), style, leftMargin, 14)
	for i, line := range lines {
		pg.write(line, red, leftMargin, float64(50+noteHeight*i))
	}
	for i, row := range f.Rows {
		row.draw(pg, rects[i])
	}
	return pg.pixels
}

func (row Row) layout(top int) (rects []image.Rectangle) {
	aspects, sum := make([]float64, len(row.Plots)), 0.0
	width := float64(figureWidth - len(row.Plots)*leftMargin - rightMargin)
	for i, p := range row.Plots {
		if aspects[i] = p.aspect(); row.Height > 0 {
			aspects[i] = width / float64(len(row.Plots)*row.Height)
		}
		sum += aspects[i]
	}
	height := row.Height
	if height == 0 {
		height = min(MaxRowHeight, int(width/sum))
	}
	x := 0
	for _, aspect := range aspects {
		left := x + leftMargin
		x = left + int(aspect*float64(height))
		rects = append(rects, image.Rect(left, top, x, top+height))
	}
	return rects
}

func (row Row) draw(pg page, rects []image.Rectangle) {
	var marks []Marks
	var last scale
	for i, p := range row.Plots {
		if p.Raster.At != nil {
			last = p.Raster.paint(pg, p.Axes, rects[i])
		}
		for _, m := range p.Marks {
			m.draw(pg, p.Axes, rects[i])
		}
		p.annotate(pg, rects[i])
		marks = append(marks, p.Marks...)
	}
	y := rects[0].Max.Y + 72
	x := drawKey(pg, marks, leftMargin, float64(y))
	if last.label != "" {
		last.drawBar(pg, x, y)
	}
}

// wrap breaks s between words into lines of at most that width.
func wrap(s string, style text.Style, width float64) []string {
	lines := []string{""}
	for word := range strings.FieldsSeq(s) {
		last := &lines[len(lines)-1]
		if longer := strings.TrimSpace(*last + " " + word); *last == "" || style.Width(longer).Points() <= width {
			*last = longer
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
