package shot

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/image/gathers"
)

// This file gets from the backward pass what common-image gathers need. For offset gathers, the traces of each
// offset bin are migrated as a receiver wavefield of their own. For angle gathers, the backward pass
// also sums S·∇R, which tells the direction of the receiver wavefield; see gradient.go.

// offsetBins lists the indices of the traces that are propagated together. With offset gathers there
// is a list for each trace of a gather, and a last one for the offsets that lie in no bin. Otherwise
// there is one list.
func offsetBins(set *gathers.Set, g *survey.Gather) [][]int {
	byOffset := set != nil && set.Kind == gathers.Offset
	bins := make([][]int, 1)
	if byOffset {
		bins = make([][]int, set.Traces()+1)
	}
	for i, t := range g.Traces {
		bin := 0
		if byOffset {
			bin = set.ByOffset(g.Source, t.Unprojected())
		}
		bins[bin] = append(bins[bin], i)
	}
	return bins
}

func (s *Spec) hasAngleGathers() bool {
	return s.Imaging.Gathers != nil && s.Imaging.Gathers.Kind == gathers.Angle
}

// angleSorter returns what sorts an image by reflection angle. It smooths over half of the shortest
// dominant wavelength, which is the period of the image.
func (s *Spec) angleSorter() *gathers.AngleSorter {
	return gathers.NewAngleSorter(*s.Imaging.Gathers, s.grid(), s.Slowest/s.Mesh.Scheme.Frequency/2, s.Imaging.Reflectivity)
}

// columnOf returns the cell of the image grid that is nearest to a depth of one of the gathers' lines.
func (s *Spec) columnOf(line grid.Index) grid.Index {
	set, g := s.Imaging.Gathers, s.grid()
	return grid.Index{set.Column(g, grid.X, line[grid.X]), set.Column(g, grid.Y, line[grid.Y]), line[grid.Z]}
}
