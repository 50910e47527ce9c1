package plan

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/image/gathers"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/replay"
)

// echoes returns the most receiver wavefields of a shot: one, or one for each offset bin that it reaches and one for the rest.
func (b *budget) echoes() int {
	set := b.Manifest.Gathers
	if set == nil || set.Kind != gathers.Offset {
		return 1
	}
	bins := min(max((b.farthest()-set.First)/set.Step+1.5, 0), float64(set.Bins))
	return min(int(bins)*set.Azimuths+1, b.traces)
}

// farthest returns an offset that no trace exceeds.
func (p *Plan) farthest() (offset float64) {
	for _, s := range p.Survey.Shots {
		reach := func(a int) float64 { return max(s.High[a]-s.Source[a], s.Source[a]-s.Low[a]) }
		offset = max(offset, math.Hypot(reach(grid.X), reach(grid.Y)+s.Aside))
	}
	return offset
}

// lines returns a box of as many lines as any film of this size holds.
func (b *budget) lines(film replay.SnapshotSchedule) grid.Box {
	n := film.Box.Size()
	for a, l := range b.Manifest.Gathers.Lines {
		n[a] = min(int(float64(n[a])*b.Scheme.Grid.Spacing[a]/(float64(l.Every)*l.Spacing))+1, l.Count)
	}
	return grid.Box{Max: n}
}

// imaging returns the device words and heap bytes that inverse scattering and gathers add to a shot whose traces take so many words.
func (b *budget) imaging(part wave.Part, film replay.SnapshotSchedule, points int) (words, heap int) {
	const planes = 40 // of rock, and in the filters
	set, g := b.Manifest.Gathers, b.Scheme.Grid
	if set == nil && !b.Scattering {
		return 0, 0
	}
	block := film.Box.Grow(b.Halo())
	copies := 3 // the sum, a correlation, and what its neighbours send or the last echo left
	if b.Scattering && b.Scheme.Density {
		copies += 2
	} else if b.Scattering {
		copies++
	}
	heap = 4 * (copies*block.Cells() + planes*block.Slab(grid.X, 0, 1).Cells())
	if more := b.echoes() - 1; more > 0 {
		words = more*(part.StateWords()+device.Footprint(film.Box.Cells())+part.PointWords(1, 0)) + points
	} else if set != nil && set.Kind == gathers.Angle {
		lines := b.lines(film)
		words = g.Dims*device.Footprint(lines.Cells()) + device.Footprint(2*max(g.Shape[grid.X], g.Shape[grid.Y]))
		heap += 4 * (g.Dims*lines.Cells() + set.Traces()*lines.Size()[grid.Z])
	}
	return words, heap
}

// gatherTiles returns the bytes of the tiles that one film's gathers touch, and of all the gathers.
func (b *budget) gatherTiles(film replay.SnapshotSchedule) (shot, whole int) {
	set := b.Manifest.Gathers
	if set == nil {
		return 0, 0
	}
	c := b.Manifest.Layout()[Gathers]
	return c.BytesTouched(set.Box(b.lines(film)).Size()), c.Bytes()
}

const fewerGathers = "use a larger gathers.every, a narrower gathers.x, or fewer gathers.bins or gathers.azimuths"

// gathersCure says how much of a shot's memory its gathers take, to end a refusal with.
func (b *budget) gathersCure() string {
	set := b.Manifest.Gathers
	if set == nil {
		return ""
	}
	part, film := wave.Whole(b.system), b.SnapshotSchedule(b.shot, b.shot.Window)
	words, heap := b.imaging(part, film, 0)
	tiles, _ := b.gatherTiles(film)
	cure := fmt.Sprintf(". Its gathers, %d of %d traces each, take %s over all its ranks", b.lines(film).Slab(grid.Z, 0, 1).Cells(), set.Traces(), humanize.IBytes(uint64(4*words+heap+tiles)))
	if b.echoes() > 1 {
		return cure + fmt.Sprintf(", with %d receiver wavefields; use fewer gathers.bins or gathers.azimuths, or a larger gathers.every", b.echoes())
	}
	return cure + "; " + fewerGathers
}
