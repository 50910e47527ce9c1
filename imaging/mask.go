package imaging

import "rtm.example/rtm/grid"

// Mask returns s, which lies on g, with zeros above a surface. It belongs
// after the other filters, which would take its edge for a reflector.
func Mask(g grid.Grid, surface grid.Surface, s Source) Source {
	return func(b grid.Block) error {
		err := s(b)
		for i := range b.Box.Rows() {
			clear(b.Row(i, min(max(surface.Above(g, i)-i[grid.Z], 0), b.Box.Size()[grid.Z])))
		}
		return err
	}
}
