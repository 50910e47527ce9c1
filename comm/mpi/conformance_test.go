package mpi

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"rtm.example/rtm/comm"
)

const suiteRanks = 3

// A member is one rank running the suite, in a ring of ranks.
type member struct {
	comm.Comm
	t                *testing.T
	rank, next, prev int
}

func conform(t *testing.T, c comm.Comm) {
	rank, size := c.Place()
	m := member{c, t, rank, (rank + 1) % size, (rank + size - 1) % size}
	for _, check := range []func(){
		m.anyLength, m.order, m.firstPostedFirstServed, m.withdrawal, m.shortBuffer, m.badAddress, m.goroutines, m.subset,
	} {
		check()
		m.must(comm.Barrier(t.Context(), c, 0))
	}
}

func (m member) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Errorf("rank %d: %v", m.rank, err)
		m.Abort(err)
	}
}

func (m member) wait(requests ...comm.Request) {
	m.t.Helper()
	for _, r := range requests {
		_, err := r.Wait(m.t.Context())
		m.must(err)
	}
}

func (m member) expect(r comm.Request, from int, data []byte) {
	m.t.Helper()
	got, err := r.Wait(m.t.Context())
	m.must(err)
	if got.From != from || !bytes.Equal(got.Data, data) {
		m.t.Errorf("rank %d got %d bytes %.8q from %d, want %d bytes %.8q from %d", m.rank, len(got.Data), got.Data, got.From, len(data), data, from)
	}
}

func noise(seed, n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(b)
	return b
}

func (m member) anyLength() {
	for _, n := range []int{0, 1, 4097, 1 << 20} {
		for _, buffer := range [][]byte{nil, make([]byte, n), make([]byte, n+9)} {
			send := m.Send(m.next, comm.MaxTag, noise(m.rank, n))
			m.expect(m.Recv(comm.Any, comm.MaxTag, buffer), m.prev, noise(m.prev, n))
			toSelf := m.Send(m.rank, 1, noise(9, n))
			m.expect(m.Recv(m.rank, 1, buffer), m.rank, noise(9, n))
			m.wait(send, toSelf)
		}
	}
}

// Small messages could overtake large ones, and receives with a buffer those without.
func (m member) order() {
	length := func(i int) int { return 1 + i%3*50_000 }
	var sends, receives []comm.Request
	other := m.Recv(m.prev, 2, nil)
	for i := range 20 {
		buffer := [][]byte{nil, make([]byte, length(i))}[i%2]
		receives = append(receives, m.Recv(m.prev, 1, buffer))
	}
	m.must(comm.Barrier(m.t.Context(), m, 0))
	for i := range receives {
		sends = append(sends, m.Send(m.next, 1, noise(i, length(i))))
	}
	sends = append(sends, m.Send(m.next, 2, []byte("other")))
	m.expect(other, m.prev, []byte("other"))
	for i, r := range slices.Backward(receives) {
		m.expect(r, m.prev, noise(i, length(i)))
	}
	m.wait(sends...)
}

// An earlier receive holds up a later one only for messages that it can match.
func (m member) firstPostedFirstServed() {
	own, anyone := m.Recv(m.rank, 1, nil), m.Recv(comm.Any, 1, make([]byte, 8))
	send := m.Send(m.next, 1, []byte("ring"))
	m.expect(anyone, m.prev, []byte("ring"))
	m.wait(send, m.Send(m.rank, 1, []byte("self")))
	m.expect(own, m.rank, []byte("self"))
}

func (m member) withdrawal() {
	cause := errors.New("no longer wanted")
	ended, cancel := context.WithCancelCause(m.t.Context())
	cancel(cause)
	for _, buffer := range [][]byte{nil, make([]byte, 8)} {
		r := m.Recv(m.prev, 1, buffer)
		m.must(comm.Barrier(m.t.Context(), m, 0))
		if _, err := r.Wait(ended); !errors.Is(err, cause) {
			m.t.Errorf("a withdrawn receive gave %v", err)
		}
	}
	m.must(comm.Barrier(m.t.Context(), m, 0))
	large := noise(1, 1<<20)
	if _, err := m.Send(m.next, 1, large).Wait(ended); err != nil && !errors.Is(err, cause) {
		m.t.Errorf("an unmatched send gave %v", err)
	}
	m.must(comm.Barrier(m.t.Context(), m, 0))
	m.expect(m.Recv(m.prev, 1, nil), m.prev, large)
}

func (m member) shortBuffer() {
	send := m.Send(m.next, 1, make([]byte, 9))
	if _, err := m.Recv(m.prev, 1, make([]byte, 8)).Wait(m.t.Context()); err == nil {
		m.t.Error("a message was cut short without an error")
	}
	m.wait(send)
}

func (m member) badAddress() {
	for i, r := range []comm.Request{
		m.Send(suiteRanks, 1, nil), m.Send(comm.Any, 1, nil), m.Recv(-2, 1, nil), m.Recv(0, -1, nil), m.Send(0, comm.MaxTag+1, nil),
	} {
		if _, err := r.Wait(m.t.Context()); err == nil {
			m.t.Errorf("bad request %d succeeded", i)
		}
	}
}

func (m member) goroutines() {
	var all sync.WaitGroup
	for tag := 1; tag <= 8; tag++ {
		all.Go(func() {
			for i := range 10 {
				send := m.Send(m.next, tag, noise(tag*i, 5000))
				m.expect(m.Recv(m.prev, tag, make([]byte, 5000)), m.prev, noise(tag*i, 5000))
				m.wait(send)
			}
		})
	}
	all.Wait()
}

func (m member) subset() {
	if m.rank == 1 {
		return
	}
	group := comm.Subset(m, []int{2, 0})
	rank, size := group.Place()
	send := group.Send(1-rank, 1, []byte{byte(m.rank)})
	m.expect(group.Recv(comm.Any, 1, nil), 1-rank, []byte{byte(2 - m.rank)})
	m.wait(send)
	root, err := comm.Broadcast(m.t.Context(), group, 2, m.rank)
	m.must(err)
	if root != 2 || size != 2 {
		m.t.Errorf("the group's root is rank %d, and its size %d", root, size)
	}
}

func TestLocalConforms(t *testing.T) {
	var all sync.WaitGroup
	for _, c := range comm.Local(suiteRanks) {
		all.Go(func() { conform(t, c) })
	}
	all.Wait()
}
