package spread

import (
	"cmp"
	"slices"

	"rtm.example/rtm/internal/dsp/delaunay"
)

// The neighbours of a gap in a line share it if it is at most this many station intervals, or this many
// wavelengths. Package infill can interpolate across that.
const widestLineGap, widestLineGapWavelengths = 4.5, 3

// A link joins two neighbours on a line.
type link struct {
	a, b   int
	length float64
}

// chain returns the links between each of n points and the next.
func chain(n int, distance func(i, j int) float64) []link {
	links := make([]link, n-1)
	for i := range links {
		links[i] = link{i, i + 1, distance(i, i+1)}
	}
	return links
}

// edgesOf returns the edges of a triangulation that join two sites.
func (s *Spread) edgesOf(mesh *delaunay.Mesh) []link {
	edges := make([]link, 0, len(mesh.From)/2)
	for edge, a := range mesh.From {
		if b := mesh.To(edge); a < b && b < len(s.sites) {
			edges = append(edges, link{a, b, s.siteDistance(a, b)})
		}
	}
	return edges
}

// spanningTree returns the shortest edges that connect the sites without an area to each other and to
// the surface (Kruskal 1956). They follow a line, however crooked it is.
func (s *Spread) spanningTree(edges []link) []link {
	edges = slices.DeleteFunc(edges, func(e link) bool {
		a, b := &s.sites[e.a], &s.sites[e.b]
		if a.area > 0 && b.area > 0 {
			return true
		}
		return a.area+b.area > 0 && e.length > max(a.reach, b.reach, s.wavelength)
	})
	slices.SortStableFunc(edges, func(e, f link) int { return cmp.Compare(e.length, f.length) })
	surface := len(s.sites)
	parents := make([]int, surface+1)
	for i := range parents {
		parents[i] = i
		if i < surface && s.sites[i].area > 0 {
			parents[i] = surface
		}
	}
	root := func(i int) int {
		for parents[i] != i {
			parents[i] = parents[parents[i]]
			i = parents[i]
		}
		return i
	}
	var tree []link
	for _, e := range edges {
		if a, b := root(e.a), root(e.b); a != b {
			parents[a] = b
			tree = append(tree, e)
		}
	}
	return tree
}

// shareLines gives the sites that have no area yet their share of some links, which form no loop.
func (s *Spread) shareLines(links []link) {
	lengths, joined := shareLength(len(s.sites), links, s.wavelength)
	for i, length := range lengths {
		if s.sites[i].area == 0 {
			s.sites[i].area = length * s.lineWidth()
		}
	}
	s.links = joined
	for _, l := range joined {
		s.sites[l.a].reach = max(s.sites[l.a].reach, l.length)
		s.sites[l.b].reach = max(s.sites[l.b].reach, l.length)
	}
}

// shareLength returns the length of line that each of n points stands for, and the links that are not
// holes. A point has half of each of its links.
func shareLength(n int, links []link, wavelength float64) (lengths []float64, joined []link) {
	t := make(tree, n)
	for _, l := range links {
		t[l.a] = append(t[l.a], l)
		t[l.b] = append(t[l.b], link{l.b, l.a, l.length})
	}
	lengths = make([]float64, n)
	neighbours := make([]int, n)
	intervals := make([]float64, n)
	for _, l := range links {
		interval := cmp.Or(max(t.intervalBeyond(l.a, l.b), t.intervalBeyond(l.b, l.a)), l.length)
		isHole := l.length > max(widestLineGap*interval, widestLineGapWavelengths*wavelength)
		for _, end := range [...]int{l.a, l.b} {
			intervals[end] = max(intervals[end], interval)
			if !isHole {
				lengths[end] += l.length / 2
				neighbours[end]++
			}
		}
		if !isHole {
			joined = append(joined, l)
		}
	}
	for i, count := range neighbours {
		switch count {
		case 0:
			lengths[i] = cmp.Or(intervals[i], wavelength)
		case 1: // The end of a line extends outward too.
			lengths[i] += min(lengths[i], intervals[i]/2)
		}
	}
	return lengths, joined
}

// A tree holds the links that start at each point.
type tree [][]link

// intervalBeyond returns the usual length of the next few links on the far side of one point from its
// neighbour, or 0 if there are none.
func (t tree) intervalBeyond(from, to int) float64 {
	const count = 8
	var queue [count + 1]link
	var lengths [count]float64
	queue[0] = link{a: from, b: to}
	found := 0
	for k := 0; k <= found && found < count; k++ {
		for _, l := range t[queue[k].b] {
			if l.b != queue[k].a && found < count {
				lengths[found] = l.length
				found++
				queue[found] = l
			}
		}
	}
	if found == 0 {
		return 0
	}
	slices.Sort(lengths[:found])
	// A little above the median, so that stations in close pairs have the interval of the pairs.
	return lengths[(2*found-1)/3]
}
