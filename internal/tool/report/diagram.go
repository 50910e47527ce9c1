package report

import (
	"fmt"
	"unicode/utf8"

	"rtm.example/rtm/internal/perf/units"
	"rtm.example/rtm/rtm/result"
)

// A diagram is a sequence diagram of one instance of a communication pattern. It has a horizontal
// lane for each rank that is drawn, and time runs to the right. Lengths are in pixels.
type diagram struct {
	Width, Height int
	// Left is the x at which the lanes begin. Their names lie to the left of it.
	Left  int
	Lanes []lane
	// Arrows holds an SVG path for each message.
	Arrows []string
}

// A lane holds the sends and receives of one rank. Its Note counts the steps that are left out.
type lane struct {
	Y          int
	Name, Note string
	Steps      []box
}

// A box is one send or receive. Kind is its CSS class, and Hint is its tooltip.
type box struct {
	X, Y, Width       int
	Kind, Label, Hint string
}

const (
	laneHeight = 46
	boxHeight  = 18
	laneLeft   = 120
)

// newDiagram lays out a pattern. It places the steps by their order and not by their times, which
// differ by orders of magnitude within one pattern.
func newDiagram(s result.Shape) diagram {
	columns, count := assignColumns(s)
	least := widestLabel(s) + 6
	pitch := max(min(96, max(40, 900/max(count, 1))), least+6)
	width := max(min(56, pitch-6), least)
	d := diagram{Width: laneLeft + count*pitch + 70, Height: len(s.Rows) * laneHeight, Left: laneLeft - 8}
	for i, row := range s.Rows {
		l := lane{Y: i*laneHeight + laneHeight/2, Name: fmt.Sprint("rank ", row.Rank)}
		if row.Alike > 1 {
			l.Name += " +" + formatCount(row.Alike-1)
		}
		if row.More > 0 {
			l.Note = formatCount(row.More) + " more"
		}
		for j, step := range row.Steps {
			b := box{X: laneLeft + columns[i][j]*pitch, Y: l.Y - boxHeight/2, Width: width, Kind: step.Kind}
			b.Label, b.Hint = describeStep(step)
			l.Steps = append(l.Steps, b)
		}
		d.Lanes = append(d.Lanes, l)
	}
	for _, a := range s.Arrows {
		from := d.Lanes[a.From[0]].Steps[a.From[1]]
		to := d.Lanes[a.To[0]].Steps[a.To[1]]
		d.Arrows = append(d.Arrows, arrowPath(from, to))
	}
	return d
}

// widestLabel returns the width that the labels of a shape's steps need.
func widestLabel(s result.Shape) (width int) {
	const characterWidth = 7
	for _, row := range s.Rows {
		for _, step := range row.Steps {
			label, _ := describeStep(step)
			width = max(width, characterWidth*utf8.RuneCountInString(label))
		}
	}
	return width
}

func describeStep(step result.Step) (label, hint string) {
	arrow, direction := "→", "to"
	if step.Kind != "send" {
		arrow, direction = "←", "from"
	}
	hint = fmt.Sprintf("%s %s rank %d, tag %d: %s in %s, from %s to %s",
		step.Kind, direction, step.Peer, step.Tag, formatBytes(step.Bytes), plural(step.Messages, "message"),
		units.Duration(step.Start), units.Duration(step.End))
	label = fmt.Sprint(arrow, step.Peer)
	if step.Messages > 1 {
		label += " ×" + formatCount(step.Messages)
	}
	return label, hint
}

// arrowPath returns the SVG path between two steps. A message from a rank to itself arches over
// that rank's lane.
func arrowPath(from, to box) string {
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

// assignColumns returns the column of each step of each row, and the number of columns. A step
// comes after the earlier steps of its row, and a receive comes no sooner than its send.
//
// A rank may post a receive before the steps that lead to its message. Every row can then be
// waiting for another, and the first one goes ahead regardless.
func assignColumns(s result.Shape) (columns [][]int, count int) {
	l := columnLayout{rows: s.Rows, sendOf: map[[2]int][2]int{}, columns: make([][]int, len(s.Rows))}
	for _, a := range s.Arrows {
		l.sendOf[a.To] = a.From
	}
	for row := l.nextRow(); row >= 0; row = l.nextRow() {
		column, _ := l.nextColumn(row)
		l.columns[row] = append(l.columns[row], column)
		count = max(count, column+1)
	}
	return l.columns, count
}

// A columnLayout is the state of [assignColumns]. It identifies a step by its row and its index.
type columnLayout struct {
	rows []result.Row
	// sendOf maps a receive to the send of the same message.
	sendOf map[[2]int][2]int
	// columns holds, for each row, the columns of the steps that have been placed.
	columns [][]int
}

// nextRow returns the first row whose next step is ready, or else the first unfinished row, or −1.
func (l *columnLayout) nextRow() int {
	firstWaiting := -1
	for row := range l.rows {
		if len(l.columns[row]) == len(l.rows[row].Steps) {
			continue
		}
		if _, ready := l.nextColumn(row); ready {
			return row
		}
		if firstWaiting < 0 {
			firstWaiting = row
		}
	}
	return firstWaiting
}

// nextColumn returns the earliest column for the row's next step. That step is not ready if it
// receives a message whose send has not been placed.
func (l *columnLayout) nextColumn(row int) (column int, ready bool) {
	step := len(l.columns[row])
	if step > 0 {
		column = l.columns[row][step-1] + 1
	}
	send, receives := l.sendOf[[2]int{row, step}]
	if !receives {
		return column, true
	}
	senderColumns := l.columns[send[0]]
	if send[1] >= len(senderColumns) {
		return column, false
	}
	return max(column, senderColumns[send[1]]), true
}
