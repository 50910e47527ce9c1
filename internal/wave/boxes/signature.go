package boxes

import (
	"slices"

	"rtm.example/rtm/grid"
)

// A signature counts the flags in each plane of a box, along each axis.
type signature struct {
	box    grid.Box
	planes [3][]int
}

// measure makes s the signature of the runs, which lie in b.
func (s *signature) measure(b grid.Box, all runs) {
	if b.Empty() {
		b = grid.Box{}
	}
	s.box = b
	for a, n := range b.Size() {
		s.planes[a] = slices.Grow(s.planes[a][:0], n+1)[:n]
		clear(s.planes[a][:n+1])
	}
	// Along z, mark where each run begins and ends, and integrate.
	x, y, z := s.planes[grid.X], s.planes[grid.Y], s.planes[grid.Z][:b.Size()[grid.Z]+1]
	for _, r := range all {
		x[int(r.x)-b.Min[grid.X]] += int(r.end - r.top)
		y[int(r.y)-b.Min[grid.Y]] += int(r.end - r.top)
		z[int(r.top)-b.Min[grid.Z]]++
		z[int(r.end)-b.Min[grid.Z]]--
	}
	for i := 1; i < len(z); i++ {
		z[i] += z[i-1]
	}
}

// add counts the flags of t too, whose box must lie in that of s.
func (s signature) add(t signature) {
	for a, counts := range t.planes {
		for i, n := range counts {
			s.planes[a][t.box.Min[a]-s.box.Min[a]+i] += n
		}
	}
}

// tight returns the signature of the smallest box that holds the flags, sharing the memory of s.
func (s signature) tight() signature {
	for a, p := range s.planes {
		lo, hi := 0, len(p)
		for lo < hi && p[lo] == 0 {
			lo++
		}
		for lo < hi && p[hi-1] == 0 {
			hi--
		}
		s.planes[a], s.box = p[lo:hi], s.box.Slab(a, s.box.Min[a]+lo, s.box.Min[a]+hi)
	}
	return s
}

func (s signature) flags() (n int) {
	for _, count := range s.planes[grid.X] {
		n += count
	}
	return n
}
