package shot

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/image/gathers"
	"rtm.example/rtm/internal/wave"
)

// A Spec describes one shot: where it is propagated, for how long, with which wavelet, and where it
// is imaged.
type Spec struct {
	Mesh Mesh
	// Clock runs from the start of the wavelet to the end of the traces. See [NewClock].
	Clock   wave.Clock
	Wavelet signal.Wavelet
	// Band is the frequency band of the run, and the filter that the traces get before migration.
	Band signal.Band
	// Dispersion removes the error of the time stepping. Its zero value leaves that error in.
	Dispersion signal.Dispersion
	// Slowest is the lowest speed in the model, in m/s.
	Slowest float64
	// ActiveRegions lets each time step skip the cells that cannot affect the result.
	ActiveRegions bool
	// Imaging is needed only for migration.
	Imaging Imaging
}

// Imaging says where a shot is imaged. Its cells are those of the scheme's grid, on which shots are stacked.
type Imaging struct {
	// Aperture holds the cells within the migration aperture, and Window those of them that are imaged.
	Aperture, Window grid.Box
	// TaperCells is the width along x and y over which the image falls to zero, toward each side
	// where the aperture ends inside the model. A sharp edge would show as a seam in the stack.
	TaperCells [2]float64
	// Reflectivity makes the image a reflection coefficient, as reflectivity.go describes. Otherwise
	// every trace is a unit point source.
	Reflectivity bool
	// SourceArea is the shot's weight in the stack if Reflectivity is set. It is the part of the
	// acquisition surface that the source stands for, in m in 2D and in m² in 3D.
	SourceArea float64
	// Gathers describes the common-image gathers to form, and is nil for none.
	Gathers *gathers.Set
}

// apertureTaper returns the weight of the image in the column of a cell.
func (s *Spec) apertureTaper(cell grid.Index) float64 {
	aperture, weight := s.Imaging.Aperture, 1.0
	for a, width := range s.Imaging.TaperCells {
		if aperture.Min[a] > 0 {
			weight *= signal.Ramp(float64(cell[a]-aperture.Min[a]+1), 0, width)
		}
		if aperture.Max[a] < s.grid().Shape[a] {
			weight *= signal.Ramp(float64(aperture.Max[a]-cell[a]), 0, width)
		}
	}
	return weight
}

// taper applies the aperture's taper to a block of the image.
func (s *Spec) taper(b grid.Block) {
	for top := range b.Box.Rows() {
		if weight := s.apertureTaper(top); weight != 1 {
			multiply(b.Row(top, b.Box.Size()[grid.Z]), weight)
		}
	}
}

// shotWeight returns the factor of all that the shot adds to the stack.
func (s *Spec) shotWeight() float64 {
	if s.Imaging.Reflectivity {
		return s.Imaging.SourceArea
	}
	return 1
}

// grid returns the grid of the image.
func (s *Spec) grid() grid.Grid { return s.Mesh.Scheme.Grid }
