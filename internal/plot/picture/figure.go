package picture

import (
	"image"
	"io"

	"gonum.org/v1/plot/text"
)

// A Figure is a page of plots, arranged in rows.
type Figure struct {
	Title string
	// Notes are written in red under the title.
	Notes []string
	Rows  []Row
}

// A Row holds plots of one height, side by side. The legend of their marks is drawn under them.
type Row struct {
	Plots []Plot
	// Height is in pixels, and the plots then share the width of the page equally. If it is 0, they
	// keep their true shapes, unless those would be too thin to read.
	Height int
}

// A Plot is a raster with marks drawn over it. Either may be absent.
type Plot struct {
	Axes
	Raster Raster
	Marks  []Marks
}

// MaxRowHeight is the greatest height, in pixels, of a [Row] that does not set its own.
const MaxRowHeight = 520

// These are the other sizes on a figure, in pixels.
const (
	figureWidth        = 1500
	notesTop           = 50
	noteHeight         = 20
	aboveRow, belowRow = 40, 96
)

// WritePNG draws the figure and writes it to w.
func (f Figure) WritePNG(w io.Writer) error { return encodePNG(w, f.draw()) }

func (f Figure) draw() image.Image {
	const textWidth = figureWidth - leftMargin - rightMargin
	// The height of the page depends on how the notes wrap, so they are measured on a dummy page.
	noteStyle := newPage(image.Pt(1, 1)).style(tickSize, text.XLeft, text.YTop)
	noteStyle.Color = Red.rgba()
	var noteLines []string
	for _, note := range f.Notes {
		noteLines = append(noteLines, wrapText(note, noteStyle, textWidth)...)
	}
	rects := make([][]image.Rectangle, len(f.Rows))
	bottom := notesTop + noteHeight*len(noteLines)
	for i, row := range f.Rows {
		rects[i] = row.layout(bottom + aboveRow)
		bottom = rects[i][0].Max.Y + belowRow
	}

	pg := newPage(image.Pt(figureWidth, bottom))
	pg.writeTitle(f.Title, textWidth)
	for i, line := range noteLines {
		pg.write(line, noteStyle, leftMargin, float64(notesTop+noteHeight*i))
	}
	for i, row := range f.Rows {
		row.draw(pg, rects[i])
	}
	return pg.pixels
}

// layout returns the rectangle of each plot, for a row that starts top pixels down the page.
func (row Row) layout(top int) []image.Rectangle {
	width := float64(figureWidth - len(row.Plots)*leftMargin - rightMargin)
	aspects := make([]float64, len(row.Plots))
	var sum float64
	for i, p := range row.Plots {
		if row.Height > 0 {
			aspects[i] = width / float64(len(row.Plots)*row.Height)
		} else {
			aspects[i] = p.aspect()
		}
		sum += aspects[i]
	}
	height := row.Height
	if height == 0 {
		height = min(MaxRowHeight, int(width/sum))
	}
	return sideBySide(aspects, image.Pt(0, top), height)
}

// sideBySide returns rectangles of one height and the given aspects, from a top left corner
// rightward. Each has a margin on its left.
func sideBySide(aspects []float64, corner image.Point, height int) (rects []image.Rectangle) {
	right := corner.X
	for _, aspect := range aspects {
		left := right + leftMargin
		right = left + int(aspect*float64(height))
		rects = append(rects, image.Rect(left, corner.Y, right, corner.Y+height))
	}
	return rects
}

// draw draws the plots, and under them the legend and the colour bar of the last raster.
func (row Row) draw(pg page, rects []image.Rectangle) {
	var marks []Marks
	var colours colourMap
	for i, p := range row.Plots {
		if p.Raster.At != nil {
			colours = p.Raster.paint(pg, p.Axes, rects[i])
		}
		for _, m := range p.Marks {
			m.draw(pg, p.Axes, rects[i])
		}
		p.annotate(pg, rects[i])
		marks = append(marks, p.Marks...)
	}
	y := rects[0].Max.Y + 72
	x := drawLegend(pg, marks, leftMargin, float64(y))
	if colours.label != "" {
		colours.drawBar(pg, x, y)
	}
}
