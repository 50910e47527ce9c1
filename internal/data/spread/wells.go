package spread

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/spatial/r2"

	"rtm.example/rtm/grid"
)

const (
	// Neighbours that are steeper than wellSlope, which is 60°, may be part of a well.
	wellSlope = 1.73
	// A line that is steeper than deviatedSlope from end to end, which is 40°, is a well throughout.
	deviatedSlope = 0.84
)

// takeWells sets the patches of the stations in wells, and returns the other stations.
func (s *Spread) takeWells() (others []int) {
	for _, column := range s.columns() {
		if s.startsAboveWell(column) {
			others = append(others, column[0])
			column = column[1:]
		}
		top, bottom := s.stations[column[0]], s.stations[column[len(column)-1]]
		height := bottom[grid.Z] - top[grid.Z]
		// Over/under cables and scatter in depth make short columns, or columns of two.
		isTall := len(column) > 2 && height > s.wavelength/2
		isAlone := len(column) == len(s.stations) && height > siteRadius*s.wavelength
		if isTall || isAlone {
			s.shareWell(column)
			s.Wells = append(s.Wells, column)
		} else {
			others = append(others, column...)
		}
	}
	return others
}

// startsAboveWell reports whether a column's first station is far above the rest, as one on the ground is.
func (s *Spread) startsAboveWell(column []int) bool {
	if len(column) < 3 {
		return false
	}
	depth := func(k int) float64 { return s.stations[column[k]][grid.Z] }
	interval := (depth(len(column)-1) - depth(1)) / float64(len(column)-2)
	return depth(1)-depth(0) > widestLineGap*interval
}

// shareWell divides the length of a well among its stations, which are listed from the top down.
func (s *Spread) shareWell(column []int) {
	var levels [][]int // The stations at each distinct position.
	for k, i := range column {
		if k == 0 || s.stations[i] != s.stations[column[k-1]] {
			levels = append(levels, nil)
		}
		levels[len(levels)-1] = append(levels[len(levels)-1], i)
	}
	links := chain(len(levels), func(a, b int) float64 {
		return math.Sqrt(squaredDistance(s.stations[levels[a][0]], s.stations[levels[b][0]]))
	})
	lengths, _ := shareLength(len(levels), links, s.wavelength)
	for k, level := range levels {
		for _, i := range level {
			s.Patches[i].Area = lengths[k] * s.lineWidth() / float64(len(level))
		}
	}
}

func squaredDistance(p, q grid.Point) float64 {
	dx, dy, dz := p[grid.X]-q[grid.X], p[grid.Y]-q[grid.Y], p[grid.Z]-q[grid.Z]
	return dx*dx + dy*dy + dz*dz
}

// columns divides the stations into runs from the top down, in which each station is the nearest one
// steeply below the one before, and that is the nearest of those that have it so.
func (s *Spread) columns() [][]int {
	order := make([]int, len(s.stations))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		p, q := &s.stations[i], &s.stations[j]
		return cmp.Or(cmp.Compare(p[grid.Z], q[grid.Z]), slices.Compare(p[:], q[:]))
	})
	points := make([]grid.Point, len(order))
	bins := map[bin][]int{}
	for k, i := range order {
		points[k] = s.stations[i]
		b := binOf(plan(points[k]), s.wavelength)
		bins[b] = append(bins[b], k)
	}

	above := slices.Repeat([]int{-1}, len(points))
	for k, p := range points {
		below := nearestBelow(points, k, bins, s.wavelength)
		if below < 0 {
			continue
		}
		rival := above[below]
		if rival < 0 || squaredDistance(p, points[below]) < squaredDistance(points[rival], points[below]) {
			above[below] = k
		}
	}
	var columns [][]int
	columnOf := make([]int, len(points))
	for k, i := range order {
		if above[k] < 0 {
			columnOf[k] = len(columns)
			columns = append(columns, nil)
		} else {
			columnOf[k] = columnOf[above[k]]
		}
		columns[columnOf[k]] = append(columns[columnOf[k]], i)
	}
	return columns
}

// nearestBelow returns the nearest later point that is steeply below point k or repeats it, or −1.
// The points are sorted by depth, and so are those in each bin.
func nearestBelow(points []grid.Point, k int, bins map[bin][]int, side float64) int {
	p := points[k]
	if k+1 < len(points) && points[k+1] == p {
		return k + 1
	}
	nearest, least := -1, math.Inf(1)
	for _, b := range binsAround(plan(p), side) {
		list := bins[b]
		deeper := sort.Search(len(list), func(i int) bool { return points[list[i]][grid.Z] > p[grid.Z] })
		for _, j := range list[deeper:] {
			drop := points[j][grid.Z] - p[grid.Z]
			if drop*drop >= least {
				break
			}
			aside := r2.Norm2(r2.Sub(plan(p), plan(points[j])))
			if square := aside + drop*drop; square < least && drop*drop > wellSlope*wellSlope*aside {
				nearest, least = j, square
			}
		}
	}
	return nearest
}

// stationsOfSitesByDepth returns the stations of all sites, from the top down.
func (s *Spread) stationsOfSitesByDepth() (stations []int) {
	for _, t := range s.sites {
		stations = append(stations, t.stations...)
	}
	slices.SortStableFunc(stations, func(i, j int) int {
		return cmp.Compare(s.stations[i][grid.Z], s.stations[j][grid.Z])
	})
	return stations
}

// isDeviatedWell reports whether the sites form a line that is too steep to lie on the ground.
func (s *Spread) isDeviatedWell() bool {
	first, last := s.sites[0].depth, s.sites[0].depth
	for _, t := range s.sites {
		first, last = min(first, t.depth), max(last, t.depth)
	}
	box := boundsOf(s.positions())
	return len(s.triangles) == 0 && last-first > deviatedSlope*distance(box.Min, box.Max)
}
