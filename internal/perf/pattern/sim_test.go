package pattern

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
	"testing/fstest"
	"time"

	"rtm.example/rtm/internal/perf/trace"
)

const latency = time.Microsecond

// A sim writes the trace of a simulated job. Its steps must come in an order in which they could have happened.
type sim struct {
	out      []*trace.Writer
	folder   []*bytes.Buffer
	now      []time.Duration
	posted   map[channel][]*transfer // that are not yet matched
	buffered bool                    // sends end without their receiver
	thread   string
	random   *rand.Rand
	noise    float64 // the chance of a stray message before each request
}

type channel struct {
	from, to, tag int
	send          bool
}

type transfer struct {
	channel
	rank, number int
	at           time.Duration
	other        *transfer
}

func newSim(ranks int, seed uint64) *sim {
	var folder []*bytes.Buffer
	s := simInto(ranks, seed, func(int) io.Writer {
		folder = append(folder, new(bytes.Buffer))
		return folder[len(folder)-1]
	})
	s.folder = folder
	return s
}

func simInto(ranks int, seed uint64, file func(rank int) io.Writer) *sim {
	s := &sim{now: make([]time.Duration, ranks), posted: map[channel][]*transfer{}, buffered: true, random: rand.New(rand.NewPCG(seed, 1))}
	for rank := range ranks {
		s.out = append(s.out, trace.NewWriter(file(rank), trace.Header{Rank: rank, Ranks: ranks, Host: fmt.Sprint("n", rank)}))
	}
	return s
}

func (s *sim) work(rank int, phase string, d time.Duration) {
	s.out[rank].Phase(phase, s.now[rank], s.now[rank]+d)
	s.now[rank] += d
}

func (s *sim) post(rank int, c channel) *transfer {
	if chance := s.noise; s.random.Float64() < chance {
		s.noise = 0
		s.pass(rank, (rank+1+s.random.IntN(len(s.out)-1))%len(s.out), 500+s.random.IntN(20))
		s.noise = chance
	}
	t, opposite := &transfer{channel: c, rank: rank, at: s.now[rank]}, channel{c.from, c.to, c.tag, !c.send}
	s.now[rank] += 10
	if c.send {
		t.number = s.out[rank].Send(t.at, c.to, c.tag, 100)
	} else {
		t.number = s.out[rank].Receive(t.at, c.from, c.tag)
	}
	if queue := s.posted[opposite]; len(queue) > 0 {
		t.other, queue[0].other, s.posted[opposite] = queue[0], t, queue[1:]
	} else {
		s.posted[c] = append(s.posted[c], t)
	}
	return t
}

func (s *sim) send(from, to, tag int) *transfer { return s.post(from, channel{from, to, tag, true}) }
func (s *sim) recv(from, to, tag int) *transfer { return s.post(to, channel{from, to, tag, false}) }

func (s *sim) wait(all ...*transfer) {
	for _, t := range all {
		done := t.at
		if !t.send || !s.buffered {
			done = max(t.at, t.other.at) + latency
		}
		began := s.now[t.rank]
		s.now[t.rank] = max(began, done)
		s.out[t.rank].Wait(t.number, trace.Wait{Began: began, Ended: s.now[t.rank], Took: done - t.at, From: t.from, Bytes: 100, Thread: s.thread})
	}
}

// pass is a blocking send and a blocking receive.
func (s *sim) pass(from, to, tag int) (send, receive *transfer) {
	send, receive = s.send(from, to, tag), s.recv(from, to, tag)
	s.wait(send, receive)
	return send, receive
}

// exchange has each rank post its messages, compute, and wait for them.
func (s *sim) exchange(links [][2]int, pieces int, compute func(rank int) time.Duration) {
	var all []*transfer
	for _, l := range links {
		for _, post := range []func(int, int, int) *transfer{s.send, func(a, b, tag int) *transfer { return s.recv(b, a, tag) }} {
			for range pieces {
				all = append(all, post(l[0], l[1], 1), post(l[1], l[0], 1))
			}
		}
	}
	for rank := range s.out {
		s.work(rank, "compute", compute(rank))
	}
	s.wait(all...)
}

func (s *sim) jitter(int) time.Duration {
	return time.Millisecond + time.Duration(s.random.IntN(100))*time.Microsecond
}

// lattice returns the links of a grid of ranks.
func lattice(nx, ny, nz int) (links [][2]int) {
	for rank := range nx * ny * nz {
		for _, axis := range [][2]int{{1, nx}, {nx, ny}, {nx * ny, nz}} {
			if stride, n := axis[0], axis[1]; rank/stride%n < n-1 {
				links = append(links, [2]int{rank, rank + stride})
			}
		}
	}
	return links
}

func (s *sim) end(t testing.TB) {
	for _, w := range s.out {
		w.End()
		if w.Flush() != nil {
			t.Fatal(w.Flush())
		}
	}
}

func (s *sim) read(t testing.TB, without ...int) *trace.Trace {
	s.end(t)
	folder := fstest.MapFS{}
	for rank, file := range s.folder {
		folder[trace.FileName(rank)] = &fstest.MapFile{Data: file.Bytes()}
	}
	for _, rank := range without {
		delete(folder, trace.FileName(rank))
	}
	read, err := trace.ReadFS(folder)
	if err != nil {
		t.Fatal(err)
	}
	return read
}
