package picture

import (
	"math"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// These are the sizes of text, in pixels.
const titleSize, labelSize, tickSize, legendSize = 24, 18, 15, 14

// style returns the style of text of that size, aligned so to the point at which it is written.
func (pg page) style(size vg.Length, x text.XAlignment, y text.YAlignment) text.Style {
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
	return text.Style{Color: foreground(), Font: sans, XAlign: x, YAlign: y, Handler: pg.plain}
}

func (pg page) write(s string, style text.Style, x, y float64) {
	pg.canvas.FillText(style, pg.point(math.Round(x), math.Round(y)), s)
}

// writeUpward writes a label that reads from the bottom up, to the left of x and centred on y.
func (pg page) writeUpward(s string, x, y float64) {
	style := pg.style(labelSize, text.XCenter, text.YBottom)
	style.Rotation = math.Pi / 2
	pg.write(s, style, x, y)
}

// writeTitle writes a title at the top left of the page, within a width in pixels.
func (pg page) writeTitle(s string, width float64) {
	style := pg.style(titleSize, text.XLeft, text.YTop)
	pg.write(elideStart(s, style, width), style, leftMargin, 14)
}

// elideStart returns s on one line of at most that width. It keeps the end, since that is where a
// path has its file name.
func elideStart(s string, style text.Style, width float64) string {
	const maxLetters = 300 // No page holds this many.
	runes := []rune(strings.Join(strings.Fields(s), " "))
	runes = runes[max(0, len(runes)-maxLetters):]
	line := string(runes)
	for style.Width(line).Points() > width {
		runes = runes[1:]
		line = "…" + string(runes)
	}
	return line
}

// wrapText breaks s between words into lines of at most that width.
func wrapText(s string, style text.Style, width float64) []string {
	lines := []string{""}
	for word := range strings.FieldsSeq(s) {
		last := &lines[len(lines)-1]
		longer := strings.TrimSpace(*last + " " + word)
		if *last == "" || style.Width(longer).Points() <= width {
			*last = longer
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
