package spread

import (
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"rtm.example/rtm/grid"
)

// siteRadius is the horizontal distance, in wavelengths, within which stations count as one.
const siteRadius = 0.05

// A site is the stations at one place in plan view: usually one, but several where a station is
// doubled or cables lie above each other. They share its area equally.
type site struct {
	stations []int
	// at and depth are the stations' mean position.
	at    r2.Vec
	depth float64
	// area is measured in plan view.
	area float64
	// reach is the distance to the farthest site that it shares ground with.
	reach float64
}

// mergeSites groups the listed stations into sites, which are sorted by the x of their first stations.
func mergeSites(stations []grid.Point, listed []int, wavelength float64) []site {
	slices.SortFunc(listed, func(i, j int) int { return slices.Compare(stations[i][:], stations[j][:]) })
	radius := siteRadius * wavelength
	sites := make([]site, 0, len(listed))
	bins := make(map[bin][]int, len(listed))
	siteNear := func(p r2.Vec) int {
		for _, b := range binsAround(p, 2*radius) {
			for _, k := range bins[b] {
				if distance(sites[k].at, p) < radius {
					return k
				}
			}
		}
		b := binOf(p, 2*radius)
		bins[b] = append(bins[b], len(sites))
		sites = append(sites, site{at: p})
		return len(sites) - 1
	}
	for _, i := range listed {
		k := siteNear(plan(stations[i]))
		sites[k].stations = append(sites[k].stations, i)
	}
	for k := range sites {
		sites[k].centre(stations)
	}
	return sites
}

func (s *site) centre(stations []grid.Point) {
	var sum r2.Vec
	for _, i := range s.stations {
		sum = r2.Add(sum, plan(stations[i]))
		s.depth += stations[i][grid.Z]
	}
	count := float64(len(s.stations))
	s.at = r2.Scale(1/count, sum)
	s.depth /= count
}

func (s *Spread) positions() []r2.Vec {
	positions := make([]r2.Vec, len(s.sites))
	for i := range s.sites {
		positions[i] = s.sites[i].at
	}
	return positions
}

func (s *Spread) siteDistance(i, j int) float64 { return distance(s.sites[i].at, s.sites[j].at) }
