package picture

import (
	"fmt"
	"image"
	"math"
	"strings"

	"gonum.org/v1/plot/text"
)

// Margins and limits, in pixels.
const (
	leftMargin, rightMargin = 105, 40 // the left one comes before each panel
	topMargin, bottomMargin = 108, 75
	widestPage, narrowest   = 1800, 900
	tallestPanel            = 800
)

// layout sets the panels in a row of equal height, and returns their rectangles and the page's size.
func layout(panels []panel) ([]image.Rectangle, image.Point) {
	aspects := 0.0
	for _, p := range panels {
		aspects += p.aspect()
	}
	margins := len(panels)*leftMargin + rightMargin
	height := min(tallestPanel, int(float64(widestPage-margins)/aspects))
	var rects []image.Rectangle
	x := max(0, narrowest-margins-int(aspects*float64(height))) / 2
	indent := x
	for _, p := range panels {
		left := x + leftMargin
		x = left + int(p.aspect()*float64(height))
		rects = append(rects, image.Rect(left, topMargin, x, topMargin+height))
	}
	return rects, image.Pt(x+rightMargin+indent, topMargin+height+bottomMargin)
}

func (q *QuickLook) draw() (image.Image, error) {
	rects, size := layout(q.panels)
	pg, black := newPage(size), q.clip()
	for i, p := range q.panels {
		if err := p.paint(pg, rects[i], black); err != nil {
			return nil, err
		}
		p.annotate(pg, rects[i])
	}
	bar := image.Rect(size.X-rightMargin-250, 24, size.X-rightMargin-30, 38)
	drawLegend(pg, bar, black)
	style := pg.style(titleSize, text.XLeft, text.YTop)
	pg.write(fit(q.title, style, float64(bar.Min.X-leftMargin-50)), style, leftMargin, 14)
	pg.write(q.subtitle+q.exaggeration(), pg.style(tickSize, text.XLeft, text.YTop), leftMargin, 45)
	return pg.pixels, nil
}

// exaggeration says by how much the panels are stretched, if any is.
func (q *QuickLook) exaggeration() string {
	var factors []string
	stretched := false
	for _, p := range q.panels {
		factor := p.Across.Length / p.Down.Length / p.aspect()
		factors = append(factors, fmt.Sprintf("%.3g", factor))
		stretched = stretched || math.Abs(factor-1) > 0.02
	}
	if !stretched {
		return ""
	}
	return "; vertical exaggeration " + strings.Join(factors, ", ")
}

// drawLegend draws the grey scale in r, with the amplitudes of its ends.
func drawLegend(pg page, r image.Rectangle, clip float32) {
	style, left, right, below := pg.style(legendSize, text.XCenter, text.YTop), float64(r.Min.X), float64(r.Max.X), float64(r.Max.Y+6)
	if clip == 0 {
		pg.write("Every sample shown is zero", style, (left+right)/2, below)
		return
	}
	for x := r.Min.X; x < r.Max.X; x++ {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			pg.pixels.SetRGBA(x, y, grey(2*float32(x-r.Min.X)/float32(r.Dx()-1)-1))
		}
	}
	pg.frame(r)
	pg.write(fmt.Sprintf("−%.2g", clip), style, left, below)
	pg.write("positive is dark", style, (left+right)/2, below)
	pg.write(fmt.Sprintf("+%.2g", clip), style, right, below)
}

// fit returns s on one line of at most that width. It keeps the end, where a path has its file name.
func fit(s string, style text.Style, width float64) string {
	const longest = 300 // more letters than any page holds
	runes := []rune(strings.Join(strings.Fields(s), " "))
	runes = runes[max(0, len(runes)-longest):]
	for s = string(runes); style.Width(s).Points() > width; s = "…" + string(runes) {
		runes = runes[1:]
	}
	return s
}
