// Package comm passes messages between ranks. It has one small interface, [Comm], an
// implementation inside one process, and groups and collectives that work on any Comm.
// Package mpi implements the same interface over an MPI library.
package comm

import (
	"context"
	"time"
	"unsafe"
)

// Any is the sender that makes Recv accept a message from any rank.
const Any = -1

// MaxTag is the largest tag. Tags run from 0, and the MPI standard guarantees no more than this.
const MaxTag = 32767

// A Comm connects one rank to the others. Its methods may be called from many
// goroutines at once. Messages with the same sender, receiver and tag arrive in
// the order sent, and they move while the caller computes. A rank may send to itself.
type Comm interface {
	// Place returns this rank's number and the number of ranks.
	Place() (rank, size int)
	// Send starts to send b, which must not change until the request is done.
	// The request may stay pending until the receiver calls Recv.
	Send(to, tag int, b []byte) Request
	// Recv starts to receive one message into b, which must be large enough.
	// If b is nil, the message may have any length and its memory is allocated.
	Recv(from, tag int, b []byte) Request
	// Abort ends the job on every rank. It prints nothing.
	Abort(err error)
}

// A Request is a pending Send or Recv.
type Request interface {
	// Wait blocks until the transfer is done, and must be called exactly once.
	// If ctx ends first, a receive that no message has matched is withdrawn,
	// and Wait returns the context's cause. A send cannot be withdrawn: Wait
	// returns the cause, and the message may still be delivered.
	Wait(ctx context.Context) (Message, error)
}

// A Message is what a receive delivered. For a send, only Took is set.
type Message struct {
	From int
	Data []byte
	// Took is the time from the start of the request to its completion, however late Wait was called.
	Took time.Duration
}

// Bytes returns the memory of v as bytes, without copying.
func Bytes(v []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(v))), 4*len(v))
}
