package imaging

import "rtm.example/rtm/grid"

// Mask mutes an image above a surface, such as the topography. It returns s, which lies on g, with
// zeros there. Apply it after the other filters, which would take its edge for a reflector.
func Mask(g grid.Grid, surface grid.Surface, s Source) Source {
	return func(b grid.Block) error {
		if err := s(b); err != nil {
			return err
		}
		nz := b.Box.Size()[grid.Z]
		for i := range b.Box.Rows() {
			muted := min(max(surface.Above(g, i)-i[grid.Z], 0), nz)
			clear(b.Row(i, muted))
		}
		return nil
	}
}
