package volume

import (
	"math"

	"rtm.example/rtm/grid"
)

// LineNumbers is the numbering of a 3D survey: inline numbers rise along x, and crossline numbers
// along y. The zero value stands for a volume that has no numbering.
type LineNumbers struct {
	// Origin is a position on the map, and First holds the inline and the crossline there.
	Origin grid.Point
	First  [2]int
	// Pitch is the distance in metres from one number to the next, along x and y.
	Pitch [2]float64
}

// On returns the inline and crossline of g's first column, and their steps from one column to the
// next. If some column lies between two lines, it numbers them all from 1 and returns false.
func (l LineNumbers) On(g grid.Grid) (first, step [2]int, kept bool) {
	const tolerance = 0.01 // of the distance between two lines
	offset := g.Frame.Local(l.Origin)
	for a, pitch := range l.Pitch {
		start, stride := -offset[a]/pitch, g.Spacing[a]/pitch
		drift := math.Abs(start-math.Round(start)) + math.Abs(stride-math.Round(stride))*float64(g.Shape[a]-1)
		onLines := drift < tolerance && stride > 0.5 // false for the NaN that a pitch of 0 gives
		if !onLines {
			return [2]int{1, 1}, [2]int{1, 1}, false
		}
		first[a] = l.First[a] + int(math.Round(start))
		step[a] = int(math.Round(stride))
	}
	return first, step, true
}
