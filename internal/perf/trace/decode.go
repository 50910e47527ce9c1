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

// These limit what a file may claim, so that a damaged one costs little.
const (
	maxRanks    = 1 << 20
	maxDuration = int64(10 * 365 * 24 * time.Hour)
)

// readHeader reads the two lines of text at the start of a rank file. It returns false if they are
// not those of a trace. The only error is a format version that is unknown.
func readHeader(in *bufio.Reader) (h Header, ok bool, err error) {
	fileVersion, ok := readVersion(in)
	if !ok {
		return h, false, nil
	}
	if fileVersion != version {
		return h, false, fmt.Errorf("trace format version %d is unknown to this rtm, which reads version %d; "+
			"use the rtm that wrote it", fileVersion, version)
	}
	line, readErr := in.ReadSlice('\n')
	parsed := readErr == nil && json.Unmarshal(line, &h) == nil
	return h, parsed && 0 <= h.Rank && h.Rank < h.Ranks && h.Ranks <= maxRanks, nil
}

func readVersion(in *bufio.Reader) (fileVersion int, ok bool) {
	line, err := in.ReadSlice('\n')
	if err != nil {
		return 0, false
	}
	_, err = fmt.Sscanf(string(line), magic+" %d", &fileVersion)
	return fileVersion, err == nil
}

// A decoder reads the records of one file, until one is cut short or makes no sense.
type decoder struct {
	// Rank and offsets receive what is read.
	Rank
	offsets []ClockOffset

	in *bufio.Reader
	// ranks is the number of ranks in the job.
	ranks int64
	// at is the time of the current record.
	at time.Duration
	// bad is set by the first field that is invalid. The record that holds it is dropped.
	bad bool
	// room is how many more events fit in memory. It is negative once there are too many.
	room int
}

// value reads a field, which must lie from lo to hi. The next methods read fields of certain types.
func (d *decoder) value(lo, hi int64) int64 {
	v, err := binary.ReadVarint(d.in)
	if err != nil || v < lo || v > hi {
		d.bad = true
		return lo
	}
	return v
}

func (d *decoder) duration(lo int64) time.Duration { return time.Duration(d.value(lo, maxDuration)) }
func (d *decoder) name() int32                     { return int32(d.value(0, int64(len(d.Names)-1))) }
func (d *decoder) tag() uint16                     { return uint16(d.value(0, comm.MaxTag)) }
func (d *decoder) peer(lo int64) int32             { return int32(d.value(lo, d.ranks-1)) }
func (d *decoder) bytes(lo int64) int32 {
	return int32(min(d.value(lo, math.MaxInt64), math.MaxInt32))
}

// appendIfValid appends v to a list, unless its record was invalid.
func appendIfValid[T any](d *decoder, list *[]T, v T) {
	if !d.bad {
		*list = append(*list, v)
		d.room--
	}
}

// readRecords reads all the records, and reports whether the file is whole.
func (d *decoder) readRecords() bool {
	for !d.bad && d.room >= 0 {
		kind, _ := d.in.ReadByte() // at the end of the file this is 0, which is no kind
		d.at += d.duration(-maxDuration)
		if d.at.Abs() > time.Duration(maxDuration) {
			d.bad = true
		}
		switch kind {
		case kindSend:
			d.readSend()
		case kindReceive:
			d.readReceive()
		case kindWait:
			d.readWait()
		case kindName:
			d.readName()
		case kindPhase:
			appendIfValid(d, &d.Phases, d.readSpan())
		case kindCollective:
			span := d.readSpan()
			span.Tag = int32(d.tag())
			appendIfValid(d, &d.Collectives, span)
		case kindClock:
			offset := ClockOffset{At: d.at}
			offset.Offset = d.duration(-maxDuration)
			offset.Error = d.duration(0)
			appendIfValid(d, &d.offsets, offset)
		case kindEnd:
			return !d.bad
		default:
			return false
		}
	}
	return false
}

// newOp returns an op that is posted at the current time, and is still pending.
func (d *decoder) newOp() Op {
	return Op{Post: d.at, Done: d.at, Began: d.at, Ended: d.at, Partner: -1}
}

func (d *decoder) readSend() {
	o := d.newOp()
	o.Flags = Send
	o.Peer = d.peer(0)
	o.Tag = d.tag()
	o.Bytes = d.bytes(0)
	appendIfValid(d, &d.Ops, o)
}

func (d *decoder) readReceive() {
	o := d.newOp()
	o.Peer = d.peer(comm.Any)
	o.Tag = d.tag()
	if o.Peer == comm.Any {
		o.Flags = Wildcard
	}
	appendIfValid(d, &d.Ops, o)
}

func (d *decoder) readName() {
	text := make([]byte, d.value(0, maxNameBytes))
	if _, err := io.ReadFull(d.in, text); err != nil {
		d.bad = true
	}
	appendIfValid(d, &d.Names, string(text))
}

func (d *decoder) readSpan() Span {
	length := d.duration(0)
	return Span{Began: d.at, Ended: d.at + length, Name: d.name()}
}

// readWait completes the op that was waited for.
func (d *decoder) readWait() {
	blocked := d.duration(0)
	back := d.value(1, int64(len(d.Ops))) // 1 is the latest op
	took := d.duration(0)
	from := d.peer(comm.Any)
	bytes := d.bytes(failedBytes)
	thread := d.name()
	if d.bad {
		return
	}
	o := &d.Ops[len(d.Ops)-int(back)]
	failed := bytes == failedBytes
	lacksSender := !failed && o.Is(Wildcard) && from < 0
	if o.Is(Finished|Failed) || d.at < o.Post || lacksSender {
		d.bad = true
		return
	}
	o.Began = d.at
	o.Ended = d.at + blocked
	o.Done = min(o.Post+took, o.Ended)
	o.Thread = uint8(min(thread, math.MaxUint8))
	if failed {
		o.Flags |= Failed
		return
	}
	o.Flags |= Finished
	if !o.Is(Send) {
		o.Bytes = bytes
	}
	if o.Is(Wildcard) {
		o.Peer = from
	}
}
