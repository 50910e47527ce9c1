package boxes

import (
	"slices"

	"rtm.example/rtm/grid"
)

// A signature is Berger and Rigoutsos's summary of a box: the number of flags in each of its planes.
type signature struct {
	box grid.Box
	// planes[a][i] is the number of flags in the box's ith plane across the axis a.
	planes [3][]int
}

// measure makes s the signature of the runs, which lie in b. It reuses the memory of s.
func (s *signature) measure(b grid.Box, all runs) {
	if b.Empty() {
		b = grid.Box{}
	}
	s.box = b
	for a, n := range b.Size() {
		// The spare element is for the runs that end at the bottom of the box.
		s.planes[a] = slices.Grow(s.planes[a][:0], n+1)[:n]
		clear(s.planes[a][:n+1])
	}
	// Along z, mark where each run begins and ends, and then take the running sum.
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

// add adds the counts of t to those of s. The box of t must lie within that of s.
func (s signature) add(t signature) {
	for a, counts := range t.planes {
		for i, n := range counts {
			s.planes[a][t.box.Min[a]-s.box.Min[a]+i] += n
		}
	}
}

// shrunk returns the signature of the smallest box that holds the flags. It shares the memory of s.
func (s signature) shrunk() signature {
	for a, p := range s.planes {
		lo, hi := 0, len(p)
		for lo < hi && p[lo] == 0 {
			lo++
		}
		for lo < hi && p[hi-1] == 0 {
			hi--
		}
		s.planes[a] = p[lo:hi]
		s.box = s.box.Slab(a, s.box.Min[a]+lo, s.box.Min[a]+hi)
	}
	return s
}

// flags returns the number of flags in the box.
func (s signature) flags() (n int) {
	for _, count := range s.planes[grid.X] {
		n += count
	}
	return n
}
