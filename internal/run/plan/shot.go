package plan

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/shot"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/physics"
)

// Shot returns the description of p.Survey.Shots[i] that package shot computes with.
func (p *Plan) Shot(i int) shot.Spec {
	s := p.Survey.Shots[i]
	if p.Task == Model {
		// Modelling places the receivers beside a 2D line at their true offsets, which lie further out.
		s.Low[grid.X] -= s.Aside
		s.High[grid.X] += s.Aside
	}
	aperture := p.apertureCells(s)
	stations := wave.CellsTouched(p.Scheme.Grid, p.Mirror.lowCorner(s), s.High)
	mesh := shot.Mesh{Cells: aperture.Union(stations), Thickest: p.ThickestPiece}
	mesh.Scheme = p.schemeFor(mesh.Cells, s.High[grid.Z])
	if p.ThickestPiece != (grid.Index{}) {
		mesh.Active = p.activeAreas(s, mesh)
	}
	var dispersion signal.Dispersion
	if p.CorrectsDispersion {
		dispersion = signal.Dispersion{Step: mesh.Scheme.Step, Origin: p.Wavelet.Delay}
	}
	return shot.Spec{
		Mesh:          mesh,
		Clock:         shot.NewClock(p.Wavelet, mesh.Scheme.Step, s.End),
		Wavelet:       p.Wavelet,
		Band:          p.Band,
		Dispersion:    dispersion,
		Slowest:       p.Earth.Slowest,
		ActiveRegions: p.ActiveRegions,
		Imaging: shot.Imaging{
			Aperture:     aperture,
			Window:       aperture.Intersect(p.ImagedCells),
			TaperCells:   p.apertureTaperCells(),
			Reflectivity: p.Reflectivity,
			SourceArea:   s.Area,
			Gathers:      p.Manifest.Gathers,
		},
	}
}

// ImagingCondition returns the condition that imaging.condition names.
func (p *Plan) ImagingCondition() shot.ImagingCondition {
	return shot.ImagingConditionNamed(p.ConditionName)
}

// Steps returns the number of time steps in one propagation of a shot.
func (p *Plan) Steps(s shot.Spec) int {
	if p.Task == Model {
		return s.ModellingSteps()
	}
	return s.Clock.Last
}

// largestShot returns a shot that is at least as large as every other, on each axis and in time.
// It also returns the most traces in any shot, and the most samples in any trace.
func (p *Plan) largestShot() (largest shot.Spec, traces, samples int) {
	largest = p.Shot(0)
	widen := func(box *grid.Box, other grid.Box) {
		for a, n := range other.Size() {
			box.Max[a] = max(box.Max[a], box.Min[a]+n)
		}
	}
	end := math.Inf(-1)
	var schemes []physics.Scheme
	seen := map[physics.Scheme]bool{}
	for i, recorded := range p.Survey.Shots {
		s := p.Shot(i)
		if scheme := s.Mesh.Scheme; !seen[scheme] {
			schemes, seen[scheme] = append(schemes, scheme), true
		}
		widen(&largest.Imaging.Aperture, s.Imaging.Aperture)
		widen(&largest.Imaging.Window, s.Imaging.Window)
		widen(&largest.Mesh.Cells, s.Mesh.Cells)
		end = max(end, recorded.End)
		traces = max(traces, recorded.Traces)
		samples = max(samples, int((recorded.End-recorded.Start)/recorded.Interval)+2)
	}

	// It takes whichever of the shots' meshes needs the most memory for snapshots.
	most, candidate := 0, largest
	for _, scheme := range schemes {
		candidate.Mesh.Scheme, candidate.Clock = scheme, shot.NewClock(p.Wavelet, scheme.Step, end)
		if values := candidate.Mesh.Layout().Cells() * candidate.Snapshots().Count; values > most {
			largest, most = candidate, values
		}
	}
	return largest, traces, samples
}

// farthestOffset returns a distance in metres that no trace's offset exceeds.
func (p *Plan) farthestOffset() (offset float64) {
	for _, s := range p.Survey.Shots {
		reach := func(a int) float64 { return max(s.High[a]-s.Source[a], s.Source[a]-s.Low[a]) }
		offset = max(offset, math.Hypot(reach(grid.X), reach(grid.Y)+s.Aside))
	}
	return offset
}
