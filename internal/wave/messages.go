package wave

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
)

// This file says which cells the ranks of a group send to each other.

// These are the rounds of messages in a time step. A mesh of one block has only the first.
const (
	// haloRound carries the borders of the new time level.
	haloRound = iota
	// forceRound carries the forces in the ghost rows, which a coarse cell gathers from some way around it.
	forceRound
	// topRound carries the top rows of the coarse blocks, once these have taken those forces.
	topRound
	rounds
)

// A patch is some cells of one field.
type patch struct {
	field int
	cells grid.Box
}

// A message holds some patches, one after another.
type message struct {
	patches []patch
	span    device.Span
	// stagingOffset is the message's first word in the staging memory.
	stagingOffset int
	// bytes is the memory that is handed to the communicator.
	bytes []byte
}

// words returns the size of the patches.
func (m *message) words() (n int) {
	for _, p := range m.patches {
		n += p.cells.Cells()
	}
	return n
}

// patches returns what a rank with the cells to needs, in one round, of a rank with the cells from. The two are
// diagonal if they lie apart along more than one axis.
func (p Part) patches(round int, from, to []grid.Box, diagonal bool) (patches []patch) {
	s := &p.System
	add := func(field int, cells grid.Box) {
		if cells = cells.Intersect(from[s.Fields[field].Block]); !cells.Empty() {
			patches = append(patches, patch{field, cells})
		}
	}
	reach := s.OnEachAxis(s.Reach())
	for i, b := range s.Blocks {
		for u, levels := range b.Waves {
			switch {
			case round == haloRound && (s.Anisotropic || !diagonal): // Only a flux reads the corners.
				add(levels.Next, to[i].Grow(reach))
			case round == forceRound && i < len(s.Seams):
				seam := &s.Seams[i]
				add(seam.Waves[u].Forces, seam.Fine(to[i+1].Intersect(seam.Top)))
			case round == topRound && i > 0 && i <= len(s.Seams):
				seam := &s.Seams[i-1]
				halo := to[i].Grow(reach).Slab(grid.Z, seam.Top.Min[grid.Z], seam.Top.Max[grid.Z])
				add(levels.Next, halo.Union(seam.Coarse(p.ghostsRead(i-1, to))))
			}
		}
	}
	return patches
}

// ghostsRead returns the ghost cells under a block that are read by a rank with those cells. Only the anisotropic
// step reads them in other columns than its own.
func (p Part) ghostsRead(block int, own []grid.Box) grid.Box {
	s := &p.System
	cells, ghosts := own[block], s.Blocks[block].Ghosts()
	if s.Anisotropic {
		cells = cells.Grow(s.OnEachAxis(s.Reach()))
	}
	return cells.Slab(grid.Z, ghosts.Min[grid.Z], ghosts.Max[grid.Z])
}

// newLink returns the link to a neighbour, without its buffers. It reports whether they exchange anything.
func (p Part) newLink(n neighbour) (l link, needed bool) {
	l.rank = n.rank
	apart := 0
	for a, offset := range n.offset {
		if offset != 0 {
			l.axis, l.side = a, max(min(offset, 1), -1)
			apart++
		}
	}
	other := ownedBy(&p.System.Layout, n.piece)
	for round := range rounds {
		l.out[round].patches = p.patches(round, p.Own, other, apart > 1)
		l.in[round].patches = p.patches(round, other, p.Own, apart > 1)
		needed = needed || l.usedIn(round)
	}
	return l, needed
}

// allocateLinks returns the links to the neighbours, with the buffers of their messages.
//
// Over TCP, MPI sends a large message only after a handshake, which waits behind the data going the other way and
// leaves the link idle. So a CPU sends each message in pieces. A GPU's step is too short to pay for so many.
func (p Part) allocateLinks(arena *device.Arena, gpu bool) (links []link) {
	const eagerWords = 15 << 10
	for _, n := range p.neighbours {
		l, needed := p.newLink(n)
		if !needed {
			continue
		}
		l.pieces = 1
		for round := 0; round < rounds && !gpu; round++ {
			l.pieces = max(l.pieces, (max(l.out[round].words(), l.in[round].words())+eagerWords-1)/eagerWords)
		}
		for round := range rounds {
			for _, m := range [...]*message{&l.out[round], &l.in[round]} {
				if l.usedIn(round) {
					m.span = arena.Take(max(m.words(), l.pieces)) // An empty piece would close the link.
				}
			}
		}
		links = append(links, l)
	}
	return links
}
