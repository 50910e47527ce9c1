package spread

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"rtm.example/rtm/internal/dsp/delaunay"
)

const (
	// widestSurfaceGap is the widest gap in a surface that its neighbours share, in intervals between
	// lines. A gap of up to a wavelength is always shared.
	widestSurfaceGap = 3.5
	// sliverCosine is the cosine of the angle beyond which a triangle's corners count as on one line.
	sliverCosine = -0.5
)

// A surface is a triangulation of the sites, less the triangles that cover no surveyed ground.
type surface struct {
	*delaunay.Mesh
	at      []r2.Vec
	removed []bool
}

// shareSurface gives the sites that form a surface their areas.
func (s *Spread) shareSurface(mesh *delaunay.Mesh) {
	f := surface{Mesh: mesh, at: s.positions(), removed: make([]bool, len(mesh.From)/3)}
	for edge, corner := range f.From {
		if corner >= len(f.at) {
			f.removed[edge/3] = true
		}
	}
	f.trimSlivers()
	f.flipSlivers()
	f.removeHoles(s.wavelength)
	f.trimSlivers()

	areas := f.areas()
	if s.isLine(areas) {
		return
	}
	for i, area := range areas {
		s.sites[i].area = area
	}
	for edge, a := range f.From {
		if f.removed[edge/3] {
			continue
		}
		b := f.To(edge)
		s.sites[a].reach = max(s.sites[a].reach, s.siteDistance(a, b), s.siteDistance(a, f.Apex(edge)))
		if edge%3 == 0 {
			s.triangles = append(s.triangles, [3]int{a, b, f.Apex(edge)})
		}
	}
}

// isLine reports whether the triangles with these areas are only the bends and the scatter of a line.
// They then leave out many sites, or form a strip much narrower than a wavelength.
func (s *Spread) isLine(areas []float64) bool {
	covered, total := 0, 0.0
	for _, area := range areas {
		total += area
		if area > 0 {
			covered++
		}
	}
	box := boundsOf(s.positions())
	return 3*covered < 2*len(areas) || total < distance(box.Min, box.Max)*s.wavelength/4
}

// sides returns the vectors from the apex of an edge to its two ends.
func (f *surface) sides(edge int) (u, v r2.Vec) {
	apex := f.at[f.Apex(edge)]
	return r2.Sub(f.at[f.From[edge]], apex), r2.Sub(f.at[f.To(edge)], apex)
}

func cosine(u, v r2.Vec) float64 { return r2.Dot(u, v) / math.Sqrt(r2.Norm2(u)*r2.Norm2(v)) }

// facesSliver reports whether an edge is the long side of a sliver that is part of the surface.
func (f *surface) facesSliver(edge int) bool {
	return !f.removed[edge/3] && cosine(f.sides(edge)) < sliverCosine
}

func (f *surface) onRim(edge int) bool { return f.removed[f.Twin[edge]/3] }

// trimSlivers removes slivers from the rim, until it follows the outermost line through every bend.
func (f *surface) trimSlivers() {
	var trim func(edge int)
	trim = func(edge int) {
		if f.facesSliver(edge) && f.onRim(edge) {
			f.removed[edge/3] = true
			trim(f.Twin[delaunay.Next(edge)])
			trim(f.Twin[delaunay.Previous(edge)])
		}
	}
	for edge := range f.From {
		trim(edge)
	}
}

// flipSlivers flips the long side of each sliver where that makes the largest angle smaller. Where lines
// are far apart, a Delaunay edge skips any station that is a little off its line. After the flips every
// station of a line faces the next line.
func (f *surface) flipSlivers() {
	const passes = 32 // Each pass takes at least one layer of slivers.
	for range passes {
		flipped := false
		for edge := range f.From {
			if f.facesSliver(edge) && !f.onRim(edge) && f.improvesByFlip(edge) {
				f.Flip(edge)
				flipped = true
			}
		}
		if !flipped {
			return
		}
	}
}

func (f *surface) improvesByFlip(edge int) bool {
	near, far := f.at[f.Apex(edge)], f.at[f.Apex(f.Twin[edge])]
	from, to := f.at[f.From[edge]], f.at[f.To(edge)]
	before := cosine(f.sides(edge))
	for _, t := range [...][3]r2.Vec{{near, from, far}, {far, to, near}} {
		for k, corner := range t {
			u, v := r2.Sub(t[(k+1)%3], corner), r2.Sub(t[(k+2)%3], corner)
			if r2.Cross(u, v) <= 0 || cosine(u, v) <= before {
				return false
			}
		}
	}
	return true
}

// angles returns the angle that the surface fills around each site, which is 2π except on the rim.
func (f *surface) angles() []float64 {
	angles := make([]float64, len(f.at))
	for edge := range f.From {
		if !f.removed[edge/3] {
			u, v := f.sides(edge)
			angles[f.Apex(edge)] += math.Atan2(r2.Cross(u, v), r2.Dot(u, v))
		}
	}
	return angles
}

func (f *surface) triangle(t int) Triangle {
	return Triangle{f.at[f.From[3*t]], f.at[f.From[3*t+1]], f.at[f.From[3*t+2]]}
}

// removeHoles removes the triangles that are large for the interval at each of their corners. A site's
// interval is the size of its smallest triangle, so a sparse part of a spread is not taken for a hole.
func (f *surface) removeHoles(wavelength float64) {
	intervals := slices.Repeat([]float64{math.Inf(1)}, len(f.at))
	sizes := make([]float64, len(f.removed))
	for t, removed := range f.removed {
		if removed {
			continue
		}
		sizes[t] = f.triangle(t).Size()
		for _, corner := range f.From[3*t:][:3] {
			intervals[corner] = min(intervals[corner], sizes[t])
		}
	}
	for i, angle := range f.angles() {
		if angle < 0.45*math.Pi { // A stray station, far from the rest, says nothing of the interval.
			intervals[i] = 0
		}
	}
	for t, size := range sizes {
		if size > wavelength {
			c := f.From[3*t:]
			f.removed[t] = size > widestSurfaceGap*max(intervals[c[0]], intervals[c[1]], intervals[c[2]])
		}
	}
}

// areas returns each site's share of the triangles.
func (f *surface) areas() []float64 {
	areas := make([]float64, len(f.at))
	for t, removed := range f.removed {
		if removed {
			continue
		}
		for k, share := range f.triangle(t).Shares() {
			areas[f.From[3*t+k]] += share
		}
	}
	// A site on the rim has as much ground in each outward direction as in each inward one.
	for i, angle := range f.angles() {
		areas[i] *= 2 * math.Pi / max(angle, math.Pi/3)
	}
	return areas
}
