package trace

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"time"

	"rtm.example/rtm/comm"
)

// Limits on what a file may claim, so that a damaged one costs little.
const (
	mostRanks = 1 << 20
	longest   = int64(10 * 365 * 24 * time.Hour)
)

// readHeader reports whether a file begins as a rank's does. The only error is an unknown version.
func readHeader(in *bufio.Reader) (h Header, ok bool, err error) {
	var found int
	line, cut := in.ReadSlice('\n')
	if n, _ := fmt.Sscanf(string(line), magic+" %d", &found); n == 0 || cut != nil {
		return h, false, nil //nolint:nilerr // the caller names the file as missing
	}
	if found != version {
		return h, false, fmt.Errorf("trace format version %d is unknown to this rtm, which reads version %d; use the rtm that wrote it", found, version)
	}
	line, cut = in.ReadSlice('\n')
	return h, cut == nil && json.Unmarshal(line, &h) == nil && 0 <= h.Rank && h.Rank < h.Ranks && h.Ranks <= mostRanks, nil
}

// A decoder reads records until one is cut short or makes no sense.
type decoder struct {
	Rank
	fixes []Fix

	in    *bufio.Reader
	ranks int64
	at    time.Duration
	bad   bool
	room  int // for more events; negative once there are too many
}

// value reads a number that must lie from lo to hi.
func (d *decoder) value(lo, hi int64) int64 {
	v, err := binary.ReadVarint(d.in)
	if err != nil || v < lo || v > hi {
		d.bad = true
		return lo
	}
	return v
}

func (d *decoder) duration(lo int64) time.Duration { return time.Duration(d.value(lo, longest)) }
func (d *decoder) name() int32                     { return int32(d.value(0, int64(len(d.Names)-1))) }
func (d *decoder) tag() uint16                     { return uint16(d.value(0, comm.MaxTag)) }
func (d *decoder) peer(lo int64) int32             { return int32(d.value(lo, d.ranks-1)) }
func (d *decoder) bytes(lo int64) int32 {
	return int32(min(d.value(lo, math.MaxInt64), math.MaxInt32))
}

// keep appends v if its record was whole.
func keep[T any](d *decoder, to *[]T, v T) {
	if !d.bad {
		*to = append(*to, v)
		d.room--
	}
}

// records reads them all, and reports whether the file is whole.
func (d *decoder) records() bool {
	for !d.bad && d.room >= 0 {
		kind, _ := d.in.ReadByte()
		d.at += d.duration(-longest)
		d.bad = d.bad || d.at.Abs() > time.Duration(longest)
		o := Op{Post: d.at, Done: d.at, Began: d.at, Ended: d.at, Partner: -1}
		switch kind {
		case kindSend:
			o.Flags, o.Peer, o.Tag, o.Bytes = Send, d.peer(0), d.tag(), d.bytes(0)
			keep(d, &d.Ops, o)
		case kindReceive:
			if o.Peer, o.Tag = d.peer(comm.Any), d.tag(); o.Peer == comm.Any {
				o.Flags = Wildcard
			}
			keep(d, &d.Ops, o)
		case kindWait:
			d.wait()
		case kindName:
			text := make([]byte, d.value(0, longestName))
			_, err := io.ReadFull(d.in, text)
			d.bad = d.bad || err != nil
			keep(d, &d.Names, string(text))
		case kindPhase:
			keep(d, &d.Phases, Span{d.at, d.at + d.duration(0), d.name(), 0})
		case kindCollective:
			keep(d, &d.Collectives, Span{d.at, d.at + d.duration(0), d.name(), int32(d.tag())})
		case kindClock:
			keep(d, &d.fixes, Fix{d.at, d.duration(-longest), d.duration(0)})
		case kindEnd:
			return !d.bad
		default:
			return false
		}
	}
	return false
}

func (d *decoder) wait() {
	blocked, back, took := d.duration(0), d.value(1, int64(len(d.Ops))), d.duration(0)
	from, bytes, thread := d.peer(comm.Any), d.bytes(-1), d.name()
	if d.bad {
		return
	}
	o := &d.Ops[len(d.Ops)-int(back)]
	if d.bad = o.Is(Finished|Failed) || d.at < o.Post || bytes >= 0 && o.Is(Wildcard) && from < 0; d.bad {
		return
	}
	o.Began, o.Ended, o.Thread = d.at, d.at+blocked, uint8(min(thread, math.MaxUint8))
	if o.Done = min(o.Post+took, o.Ended); bytes < 0 {
		o.Flags |= Failed
		return
	}
	if o.Flags |= Finished; !o.Is(Send) {
		o.Bytes = bytes
	}
	if o.Is(Wildcard) {
		o.Peer = from
	}
}
