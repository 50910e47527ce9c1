package comm

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

// Subset returns the caller's view of some ranks of c, numbered in the order given.
// The caller must be one of them, and must not change the slice afterwards.
//
// It sends no message. Tags are shared with c, so a tag received from [Any]
// must not also be used by a rank outside the subset. Abort ends the whole job.
func Subset(c Comm, ranks []int) Comm {
	rank, _ := c.Place()
	s := &subset{Comm: c, ranks: ranks, rank: slices.Index(ranks, rank)}
	s.pool.New = func() any { return &subsetRecv{subset: s} }
	return s
}

type subset struct {
	Comm
	// ranks lists the members by their numbers in the parent, and rank is the caller's index in it.
	ranks []int
	rank  int
	// pool recycles receives, so that a time step allocates nothing.
	pool sync.Pool
}

func (s *subset) Place() (rank, size int) { return s.rank, len(s.ranks) }

func (s *subset) Send(to, tag int, b []byte) Request {
	if to < 0 || to >= len(s.ranks) {
		return noSuchRank{to, len(s.ranks)}
	}
	return s.Comm.Send(s.ranks[to], tag, b)
}

func (s *subset) Recv(from, tag int, b []byte) Request {
	source := Any
	if from != Any {
		if from < 0 || from >= len(s.ranks) {
			return noSuchRank{from, len(s.ranks)}
		}
		source = s.ranks[from]
	}
	r := s.pool.Get().(*subsetRecv)
	r.inner = s.Comm.Recv(source, tag, b)
	r.from = from
	return r
}

// A subsetRecv is a receive that reports its sender by the sender's number in the subset.
type subsetRecv struct {
	subset *subset
	inner  Request
	from   int
}

func (r *subsetRecv) Wait(ctx context.Context) (Message, error) {
	s, from := r.subset, r.from
	m, err := r.inner.Wait(ctx)
	r.inner = nil
	s.pool.Put(r)
	if err != nil {
		return Message{}, err
	}
	if from == Any {
		from = slices.Index(s.ranks, m.From)
		if from < 0 {
			return Message{}, fmt.Errorf("rank %d sent a message to a group that it is not in", m.From)
		}
	}
	m.From = from
	return m, nil
}

// noSuchRank is the request for a transfer with a rank that is not in the subset.
type noSuchRank struct{ rank, size int }

func (n noSuchRank) Wait(context.Context) (Message, error) {
	return Message{}, fmt.Errorf("there is no rank %d in a group of %d", n.rank, n.size)
}
