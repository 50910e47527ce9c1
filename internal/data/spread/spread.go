// Package spread finds the part of the acquisition surface that each source or receiver stands for.
// Migration sums over stations where its theory integrates over that surface, and these areas are the
// weights of the sum.
//
// Neighbours share the ground between them, across gaps of a few station intervals too. A larger hole
// belongs to no station. A station on the edge extends as far outward as inward, so all stations of a
// regular spread have the same area.
//
//  1. Stations that lie one below another are a well (wells.go).
//  2. The others are merged into sites where they nearly coincide in plan view (sites.go).
//  3. In 3D, triangles join the sites into a surface (surface.go), whose area they share.
//  4. The remaining sites, which in 2D are all, form lines (lines.go), whose length they share.
//  5. A plane is fitted to the depths around each site (slope.go).
package spread

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/delaunay"
)

// A Patch is the part of the acquisition surface that one station stands for.
type Patch struct {
	// Area is measured along the surface, in m in 2D and in m² in 3D. A lone line or a well in 3D
	// counts as one wavelength wide, and a lone station as one wavelength long too.
	Area float64
	// Normal is the unit normal that points down. It is exactly {0, 0, 1} where the surface is level,
	// and zero in a well.
	Normal grid.Point
}

// InWell reports whether the station lies in a well.
func (p Patch) InWell() bool { return p.Normal == grid.Point{} }

// A Spread is a set of stations, and the surface that they form. It does not depend on their order.
type Spread struct {
	// Patches holds the patch of each station.
	Patches []Patch
	// Wells lists the stations of each well, from the top down.
	Wells [][]int

	stations   []grid.Point
	dims       int
	wavelength float64

	sites []site
	// triangles and links join the sites, where they form a surface and where they form a line.
	triangles [][3]int
	links     []link
}

// Patches returns the patch of each station. See [New].
func Patches(stations []grid.Point, dims int, wavelength float64) []Patch {
	return New(stations, dims, wavelength).Patches
}

// New returns the spread of some stations in a 2D or 3D model. The wavelength is the dominant one,
// in metres. It takes O(n log n) time.
func New(stations []grid.Point, dims int, wavelength float64) *Spread {
	s := &Spread{Patches: make([]Patch, len(stations)), stations: stations, dims: dims, wavelength: wavelength}
	s.sites = mergeSites(stations, s.takeWells(), wavelength)
	if len(s.sites) == 0 {
		return s
	}
	if dims == 2 {
		s.shareLines(chain(len(s.sites), s.siteDistance))
	} else {
		mesh := delaunay.Triangulate(s.positions())
		edges := s.edgesOf(mesh)
		s.shareSurface(mesh)
		s.shareLines(s.spanningTree(edges))
	}
	s.setPatches()
	return s
}

// lineWidth returns the factor from the length of a line to its area.
func (s *Spread) lineWidth() float64 {
	if s.dims == 2 {
		return 1
	}
	return s.wavelength
}

// setPatches tilts each site's area onto the surface, and divides it among the site's stations.
func (s *Spread) setPatches() {
	well := s.isDeviatedWell()
	for i, slope := range s.slopes() {
		stretch := math.Sqrt(1 + r2.Norm2(slope))
		patch := Patch{Area: s.sites[i].area * stretch / float64(len(s.sites[i].stations))}
		switch {
		case well:
		case slope == r2.Vec{}:
			patch.Normal = grid.Point{0, 0, 1}
		default:
			patch.Normal = grid.Point{-slope.X / stretch, -slope.Y / stretch, 1 / stretch}
		}
		for _, station := range s.sites[i].stations {
			s.Patches[station] = patch
		}
	}
	if well {
		s.Wells = append(s.Wells, s.stationsOfSitesByDepth())
	}
}

// plan returns a position in plan view.
func plan(p grid.Point) r2.Vec { return r2.Vec{X: p[grid.X], Y: p[grid.Y]} }

func distance(a, b r2.Vec) float64 { return math.Sqrt(r2.Norm2(r2.Sub(a, b))) }

// A bin is a square of a raster in plan view.
type bin struct{ x, y int32 }

func binOf(p r2.Vec, side float64) bin {
	return bin{int32(math.Floor(p.X / side)), int32(math.Floor(p.Y / side))}
}

// block returns the four bins of which b has the lowest coordinates.
func (b bin) block() [4]bin { return [4]bin{b, {b.x + 1, b.y}, {b.x, b.y + 1}, {b.x + 1, b.y + 1}} }

// binsAround returns the four bins that hold everything within half a side of a position.
func binsAround(p r2.Vec, side float64) [4]bin {
	return binOf(r2.Vec{X: p.X - side/2, Y: p.Y - side/2}, side).block()
}
