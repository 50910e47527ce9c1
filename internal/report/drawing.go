package report

import (
	"fmt"

	"rtm.example/rtm/rtm/result"
)

// A drawing is one instance of a pattern, with a lane for each row and time to the right. Lengths are in pixels.
type drawing struct {
	Width, Height, Left int
	Lanes               []lane
	Arrows              [][4]int // from x, y to x, y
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
	laneHeight = 44
	boxHeight  = 18
	laneLeft   = 130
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
		from, to := d.Lanes[a.From[0]].Steps[a.From[1]], d.Lanes[a.To[0]].Steps[a.To[1]]
		if from.Y < to.Y {
			from.Y += boxHeight
		} else {
			to.Y += boxHeight
		}
		d.Arrows = append(d.Arrows, [4]int{from.X + width/2, from.Y, to.X + width/2, to.Y})
	}
	return d
}

// order gives each step a column, after its row's earlier steps and no sooner than the send that it receives.
// A receive may be posted before the send that leads to its message; such a cycle leaves each row packed to the left.
func order(s result.Shape) (columns [][]int, n int) {
	pack := func() (n int) {
		for _, row := range columns {
			for j := range row {
				if j > 0 {
					row[j] = max(row[j], row[j-1]+1)
				}
				n = max(n, row[j]+1)
			}
		}
		return n
	}
	for _, row := range s.Rows {
		columns = append(columns, make([]int, len(row.Steps)))
	}
	for range len(s.Arrows) + 1 {
		n, moved := pack(), false
		for _, a := range s.Arrows {
			if sent, received := columns[a.From[0]][a.From[1]], &columns[a.To[0]][a.To[1]]; *received < sent {
				*received, moved = sent, true
			}
		}
		if !moved {
			return columns, n
		}
	}
	for _, row := range columns {
		clear(row)
	}
	return columns, pack()
}
