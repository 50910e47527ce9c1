package comm_test

import (
	"context"
	"errors"
	"testing"

	"rtm.example/rtm/comm"
)

// The behaviour that Local shares with MPI is tested in package mpi, by one suite for both.

func TestUnmatchedSendIsNotDoneButStillArrives(t *testing.T) {
	ranks := comm.Local(2)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	b := []byte("sent")
	if _, err := ranks[0].Send(1, 1, b).Wait(ended); !errors.Is(err, context.Canceled) {
		t.Fatalf("a send that nothing matched gave %v", err)
	}
	copy(b, "lost")
	if m, err := ranks[1].Recv(0, 1, nil).Wait(t.Context()); err != nil || string(m.Data) != "sent" {
		t.Errorf("got %q, %v", m.Data, err)
	}
}

func TestAbortFailsPendingAndLaterRequests(t *testing.T) {
	ranks := comm.Local(3)
	requests := []comm.Request{ranks[0].Send(1, 1, nil), ranks[2].Recv(comm.Any, 1, nil)}
	first := errors.New("the disk is full")
	comm.Subset(ranks[1], []int{1}).Abort(first)
	ranks[2].Abort(errors.New("a consequence"))
	for i, r := range append(requests, ranks[1].Recv(0, 1, nil), ranks[1].Send(2, 1, nil)) {
		if _, err := r.Wait(t.Context()); !errors.Is(err, first) {
			t.Errorf("request %d gave %v", i, err)
		}
	}
}

func TestSubsetRefusesOutsiders(t *testing.T) {
	ranks := comm.Local(3)
	group := comm.Subset(ranks[0], []int{2, 0})
	ranks[1].Send(0, 1, nil)
	for i, r := range []comm.Request{group.Recv(comm.Any, 1, nil), group.Send(2, 1, nil), group.Recv(2, 1, nil)} {
		if _, err := r.Wait(t.Context()); err == nil {
			t.Errorf("request %d succeeded", i)
		}
	}
}
