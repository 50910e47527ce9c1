package pattern

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/rtm/result"
)

// delays adds up stalls by the rank that began them, and by whether a send or a receive waited.
type delays map[culprit]*debt

type culprit struct {
	origin int32
	kind   string
}

type debt struct {
	count  int
	total  time.Duration
	ranks  map[int]bool
	phases ballot

	longest *stall
	on      int32 // the rank of the longest
}

func (d delays) add(b *blame, rank int32, s *stall) {
	c := culprit{s.origin, "late sender"}
	if b.Ranks[rank].Ops[s.op].Is(trace.Send) {
		c.kind = "late receiver"
	}
	owed := d[c]
	if owed == nil {
		owed = &debt{ranks: map[int]bool{}, phases: ballot{}, longest: s, on: rank}
		d[c] = owed
	}
	owed.count++
	owed.total += s.length
	owed.ranks[int(rank)] = true
	owed.phases[b.Ranks[s.origin].Names[s.phase]] += s.length
	if s.length > owed.longest.length {
		owed.longest, owed.on = s, rank
	}
}

// costliest returns the first few.
func (d delays) costliest(b *blame, most int) (list []result.Delay) {
	order := slices.SortedFunc(maps.Keys(d), func(x, y culprit) int {
		return cmp.Or(cmp.Compare(d[y].total, d[x].total), cmp.Compare(x.origin, y.origin), cmp.Compare(x.kind, y.kind))
	})
	for _, c := range order[:min(len(order), most)] {
		owed := d[c]
		list = append(list, result.Delay{
			Kind: c.kind, Origin: int(c.origin), Host: b.Ranks[c.origin].Host, Phase: owed.phases.winner(),
			Ranks: slices.Sorted(maps.Keys(owed.ranks)), Count: owed.count, Seconds: owed.total.Seconds(), Path: b.path(owed.on, owed.longest),
		})
	}
	return list
}

// path lists the ranks from one that stalled to the origin. Where the blame went round a loop, the loop is left out.
func (b *blame) path(rank int32, s *stall) []int {
	path, place := []int{int(rank)}, map[int32]int{rank: 0}
	for {
		rank = b.Ranks[rank].Ops[s.op].Peer
		if at, ok := place[rank]; ok && at < len(path) && path[at] == int(rank) && s.cause >= 0 {
			path = path[:at]
		}
		place[rank], path = len(path), append(path, int(rank))
		if s.cause < 0 {
			return path
		}
		s = &b.stalls[rank][s.cause]
	}
}
