package spread

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
)

const (
	// A slope below levelSlope, which is about 1°, always counts as level. One below gentleSlope does
	// if it is within so many standard errors of zero.
	levelSlope, gentleSlope = 0.02, 0.2
	standardErrors          = 3
)

// slopes returns the gradient of depth at each site. It is that of a plane fitted to the sites within
// about a wavelength, or to the nearest ones where those are farther apart.
func (s *Spread) slopes() []r2.Vec {
	slopes := make([]r2.Vec, len(s.sites))
	if !slices.ContainsFunc(s.sites, func(t site) bool { return t.depth != s.sites[0].depth }) {
		return slopes
	}
	rasters := map[float64]map[bin]*moments{}
	for i, t := range s.sites {
		side := s.wavelength / 2
		for side < 1.5*t.reach {
			side *= 2
		}
		if rasters[side] == nil {
			rasters[side] = s.momentRaster(side)
		}
		var m moments
		for k, b := range binOf(t.at, side).block() {
			m.add(rasters[side][b], bilinear(t.at, side)[k])
		}
		slopes[i] = m.slope()
	}
	return slopes
}

// momentRaster spreads the moments of the sites over the nodes of a raster. Interpolating the raster
// then sums them under a smooth window, in constant time however dense the sites are.
func (s *Spread) momentRaster(side float64) map[bin]*moments {
	raster := map[bin]*moments{}
	origin := s.sites[0]
	for _, t := range s.sites {
		x, y, z := t.at.X-origin.at.X, t.at.Y-origin.at.Y, t.depth-origin.depth
		own := moments{1, x, y, z, x * x, x * y, y * y, x * z, y * z, z * z}
		for k, b := range binOf(t.at, side).block() {
			if raster[b] == nil {
				raster[b] = new(moments)
			}
			raster[b].add(&own, bilinear(t.at, side)[k])
		}
	}
	return raster
}

// bilinear returns the weights of the nodes of a position's [bin.block].
func bilinear(p r2.Vec, side float64) [4]float64 {
	u, v := p.X/side-math.Floor(p.X/side), p.Y/side-math.Floor(p.Y/side)
	return [4]float64{(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v}
}

// moments are weighted sums over sites of 1, x, y, z, x², xy, y², xz, yz and z².
type moments [10]float64

func (m *moments) add(other *moments, weight float64) {
	for k, v := range other {
		m[k] += weight * v
	}
}

// slope returns the least-squares gradient of z. It has no part across sites that lie on one line.
func (m *moments) slope() r2.Vec {
	n := m[0]
	covariance := func(product, a, b int) float64 { return m[product]/n - m[a]*m[b]/(n*n) }
	xx, xy, yy := covariance(4, 1, 1), covariance(5, 1, 2), covariance(6, 2, 2)
	withDepth := r2.Vec{X: covariance(7, 1, 3), Y: covariance(8, 2, 3)}

	// Along the principal axes of the positions, the two parts of the gradient are independent.
	sin, cos := math.Sincos(math.Atan2(2*xy, xx-yy) / 2)
	axes := [2]r2.Vec{{X: cos, Y: sin}, {X: -sin, Y: cos}}
	half := math.Hypot((xx-yy)/2, xy)
	variances := [2]float64{(xx+yy)/2 + half, (xx+yy)/2 - half}
	var parts [2]float64
	residual := covariance(9, 3, 3)
	for k, variance := range variances {
		if variance > max(variances[0]/25, 1e-6) {
			parts[k] = r2.Dot(withDepth, axes[k]) / variance
			residual -= parts[k] * parts[k] * variance
		}
	}
	var slope r2.Vec
	for k, part := range parts {
		significant := part*part*n*variances[k] > standardErrors*standardErrors*residual
		if significant || math.Abs(part) > gentleSlope {
			slope = r2.Add(slope, r2.Scale(part, axes[k]))
		}
	}
	if r2.Norm(slope) < levelSlope {
		return r2.Vec{}
	}
	return slope
}
