package preview

import (
	"io"

	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/run/plan"
)

// Drawing returns the request to write the picture of a plan to a path, or to draw nothing if the
// path is "". The shot is a field record number, and nil stands for the middle shot.
func Drawing(path string, shot *int, title string) engine.Drawing {
	return engine.Drawing{Path: path, Draw: func(p *plan.Plan) (func(io.Writer) error, error) {
		figure, err := Figure(p, shot, title)
		return figure.WritePNG, err
	}}
}
