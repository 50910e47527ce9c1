package report

import (
	"fmt"

	"rtm.example/rtm/rtm/result"
)

// A drawing is one instance of a pattern, with a lane for each row and time to the right. Lengths are in pixels.
type drawing struct {
	Width, Height, Left int
	Lanes               []lane
	Arrows              []string // SVG paths
}

type lane struct {
	Y          int
	Name, Note string
	Steps      []box
}

type box struct {
	X, Y, Width       int
	Kind, Label, Hint string
}

const (
	laneHeight = 46
	boxHeight  = 18
	laneLeft   = 120
)

// draw places steps by their order and not by their times, which differ by orders of magnitude within one pattern.
func draw(s result.Shape) drawing {
	columns, n := order(s)
	pitch := min(96, max(40, 900/max(n, 1)))
	width := min(56, pitch-6)
	d := drawing{Width: laneLeft + n*pitch + 70, Height: len(s.Rows) * laneHeight, Left: laneLeft - 8}
	for i, row := range s.Rows {
		l := lane{Y: i*laneHeight + laneHeight/2, Name: fmt.Sprint("rank ", row.Rank)}
		if row.Alike > 1 {
			l.Name += " +" + count(row.Alike-1)
		}
		if row.More > 0 {
			l.Note = count(row.More) + " more"
		}
		for j, step := range row.Steps {
			arrow, verb := "→", "to"
			if step.Kind != "send" {
				arrow, verb = "←", "from"
			}
			l.Steps = append(l.Steps, box{
				X: laneLeft + columns[i][j]*pitch, Y: l.Y - boxHeight/2, Width: width, Kind: step.Kind, Label: fmt.Sprint(arrow, step.Peer),
				Hint: fmt.Sprintf("%s %s rank %d, tag %d: %s in %s, from %s to %s", step.Kind, verb, step.Peer, step.Tag,
					size(step.Bytes), plural(step.Messages, "message"), duration(step.Start), duration(step.End)),
			})
		}
		d.Lanes = append(d.Lanes, l)
	}
	for _, a := range s.Arrows {
		d.Arrows = append(d.Arrows, path(d.Lanes[a.From[0]].Steps[a.From[1]], d.Lanes[a.To[0]].Steps[a.To[1]]))
	}
	return d
}

// path joins two steps. A rank's message to itself arches over its lane.
func path(from, to box) string {
	x0, x1 := from.X+from.Width/2, to.X+to.Width/2
	switch {
	case from.Y == to.Y:
		return fmt.Sprintf("M%d %dV%dH%dV%d", x0, from.Y, from.Y-11, x1, to.Y)
	case from.Y < to.Y:
		from.Y += boxHeight
	default:
		to.Y += boxHeight
	}
	return fmt.Sprintf("M%d %dL%d %d", x0, from.Y, x1, to.Y)
}

// order gives each step a column, after its row's earlier steps and no sooner than the send that it receives.
// A receive may be posted before what leads to its message; when all rows wait so, the first goes ahead.
func order(s result.Shape) (columns [][]int, n int) {
	sender := map[[2]int][2]int{}
	for _, a := range s.Arrows {
		sender[a.To] = a.From
	}
	columns = make([][]int, len(s.Rows))
	advance := func(i int, force bool) bool {
		j, at := len(columns[i]), 0
		from, received := sender[[2]int{i, j}]
		sent := received && from[1] < len(columns[from[0]])
		if j == len(s.Rows[i].Steps) || received && !sent && !force {
			return false
		}
		if j > 0 {
			at = columns[i][j-1] + 1
		}
		if sent {
			at = max(at, columns[from[0]][from[1]])
		}
		columns[i], n = append(columns[i], at), max(n, at+1)
		return true
	}
	place := func(force bool) bool {
		for i := range s.Rows {
			if advance(i, force) {
				return true
			}
		}
		return false
	}
	for more := true; more; {
		more = place(false) || place(true)
	}
	return columns, n
}
