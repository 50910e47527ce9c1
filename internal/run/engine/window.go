package engine

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/imaging"
	"rtm.example/rtm/internal/run/plan"
)

// windowed returns an image on g with zeros outside imaging.window. It follows the filters, which would ring at its edges.
func windowed(g grid.Grid, window [][2]float64, image imaging.Source) (imaging.Source, error) {
	box, err := plan.WindowBox(g, window)
	return func(b grid.Block) error {
		err := image(b)
		for _, outside := range b.Box.Minus(box) {
			for top := range outside.Rows() {
				clear(b.Row(top, outside.Size()[grid.Z]))
			}
		}
		return err
	}, Refusal(err)
}
