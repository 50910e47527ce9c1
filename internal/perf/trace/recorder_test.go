package trace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/sys/access"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// slow is a link on which a message takes a time to leave.
type slow struct {
	comm.Comm
	delay time.Duration
}

func (s slow) Send(to, tag int, b []byte) comm.Request {
	time.Sleep(s.delay)
	return s.Comm.Send(to, tag, b)
}

// record runs a job whose ranks' clocks are hours apart, and whose odd ranks send more slowly than the even.
func record(t *testing.T, ranks int, work func(rank int, r *Recorder, c comm.Comm) error) *Trace {
	dir, run := t.TempDir(), time.Now()
	var all sync.WaitGroup
	for rank, world := range comm.Local(ranks) {
		r, err := Create(dir, Header{run, rank, ranks, "n"}, access.Limit{})
		must(t, err)
		r.origin = r.origin.Add(time.Duration(rank*rank-4*rank) * time.Hour)
		link := slow{world, time.Duration(10+20*(rank%2)) * time.Microsecond}
		all.Go(func() {
			if err := errors.Join(r.Align(t.Context(), link), work(rank, r, r.Comm(world)), r.Align(t.Context(), link), r.Close()); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	read, err := Read(dir)
	must(t, err)
	return read
}

func TestClocksThatAreHoursApartAreAligned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		noon := time.Now().Add(time.Minute)
		read := record(t, 11, func(_ int, r *Recorder, _ comm.Comm) error {
			time.Sleep(time.Until(noon))
			r.Phase("lunch", noon, noon.Add(time.Second))
			return nil
		})
		for rank, r := range read.Ranks {
			if off := (r.Phases[0].Began - read.Ranks[0].Phases[0].Began).Abs(); off > read.ClockError || rank == 1 && off != 10*time.Microsecond {
				t.Errorf("rank %d is %v off, with a bound of %v", rank, off, read.ClockError)
			}
		}
		if read.ClockError != 40*time.Microsecond { // rank 7 lies 10 + 10 + 20 µs down the tree
			t.Errorf("the bound is %v", read.ClockError)
		}
	})
}

func TestEachEventIsReadAsItHappened(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const s = time.Second
		start := time.Now().Add(time.Minute)
		read := record(t, 3, func(rank int, _ *Recorder, c comm.Comm) (err error) {
			time.Sleep(time.Until(start))
			switch rank {
			case 0:
				ended, cancel := context.WithCancel(t.Context())
				cancel()
				_, _ = c.Recv(2, 7, nil).Wait(ended) // withdrawn, so the message goes to the next
				receive := c.Recv(comm.Any, 7, nil)
				time.Sleep(3 * s)
				_, err = receive.Wait(Background(t.Context(), "server"))
			case 2:
				time.Sleep(s)
				_, err = c.Send(0, 7, make([]byte, 5)).Wait(t.Context())
				if err != nil {
					return err
				}
				fallthrough
			default:
				_, err = comm.Broadcast(t.Context(), comm.Subset(c, []int{2, 1}), 8, true)
			}
			return err
		})
		r := read.Ranks[0]
		got, want := r.Ops[1], Op{Done: s, Began: 3 * s, Ended: 3 * s, Peer: 2, Bytes: 5, Tag: 7, Thread: 1, Flags: Wildcard | Finished}
		got.Post, got.Done, got.Began, got.Ended = got.Post.Round(s), got.Done.Round(s), got.Began.Round(s), got.Ended.Round(s)
		if got != want || r.Names[1] != "server" || r.Ops[0].Flags != Failed || r.Ops[0].Partner != -1 || read.Ranks[2].Ops[0].Partner != 1 {
			t.Errorf("got %+v and %q, want the second to be %+v", r.Ops, r.Names, want)
		}
		r = read.Ranks[1]
		if c := r.Collectives; len(c) != 1 || r.Names[c[0].Name] != "broadcast" || c[0].Tag != 8 || c[0].Ended-c[0].Began != s || r.Ops[0].Peer != 2 {
			t.Errorf("rank 1 has %+v", r)
		}
		if len(read.Cut)+len(read.Missing) > 0 || read.Events() != 7 {
			t.Errorf("%d events, cut %v, missing %v", read.Events(), read.Cut, read.Missing)
		}
	})
}

func TestARankThatHangsHasWrittenItsLastRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		r, err := Create(dir, Header{Ranks: 2}, access.Limit{})
		must(t, err)
		defer r.Close()
		for round := range 3 {
			r.Comm(comm.Local(2)[0]).Recv(1, 7, nil)
			time.Sleep(flushEvery + time.Millisecond)
			read, err := Read(dir)
			must(t, err)
			if ops := read.Ranks[0].Ops; len(ops) != round+1 || ops[round].Flags != 0 || !slices.Equal(read.Cut, []string{FileName(0)}) {
				t.Fatalf("read %+v, cut %v", ops, read.Cut)
			}
		}
	})
}

// instant is a world in which every request is done at once.
type instant struct{ comm.Comm }

func (*instant) Wait(context.Context) (comm.Message, error) { return comm.Message{}, nil }
func (i *instant) Send(int, int, []byte) comm.Request       { return i }
func (i *instant) Recv(int, int, []byte) comm.Request       { return i }

// exchanger returns a step of two requests and a phase.
func exchanger(t testing.TB) (*Recorder, func()) {
	r, err := Create(t.TempDir(), Header{Ranks: 2}, access.Limit{})
	must(t, err)
	t.Cleanup(func() { _ = r.Close() })
	c, ctx, now := r.Comm(&instant{}), Background(t.Context(), "server"), time.Now()
	return r, func() {
		send, receive := c.Send(1, 1, nil), c.Recv(1, 1, nil)
		_, _ = receive.Wait(ctx)
		_, _ = send.Wait(ctx)
		r.Phase("forward", now, now)
	}
}

func TestRecordingDoesNotAllocate(t *testing.T) {
	_, step := exchanger(t)
	if n := testing.AllocsPerRun(2, func() {
		for range 20000 { // several buffers
			step()
		}
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestAFileThatCannotBeWrittenIsReportedAtTheEnd(t *testing.T) {
	r, step := exchanger(t)
	file := r.file
	must(t, file.Close())
	r.file, _ = os.Open(filepath.Dir(file.Name())) // closes well, so the error is the write's
	for range 20000 {
		step()
	}
	if err := r.Close(); !errors.Is(err, os.ErrClosed) {
		t.Errorf("got %v", err)
	}
}
