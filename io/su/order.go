package su

import (
	"encoding/binary"
	"math"
	"math/bits"

	"rtm.example/rtm/internal/sys/packed"
	"rtm.example/rtm/io/segy"
)

const headerBytes = 240

// Open opens an SU file. Nothing in it marks the byte order, so Open takes the one in which the sample
// count recurs in the second trace and divides the file; if that leaves both, the one with the plainer numbers.
func Open(path string) (*segy.File, error) {
	f, err := packed.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	head := make([]byte, min(f.Size, 2*headerBytes+4*math.MaxUint16))
	if err := f.Fill(head, 0); err != nil {
		return nil, err
	}
	little := len(head) > headerBytes && doubt(head, f.Size, binary.LittleEndian) <= doubt(head, f.Size, binary.BigEndian)
	return segy.OpenBare(path, little)
}

// doubt measures how badly a byte order suits the start of a file.
func doubt(head []byte, size int64, order binary.ByteOrder) (d int) {
	const decisive = 1 << 24 // more than all the rest can add up to
	count := func(trace int) int { return int(order.Uint16(head[trace+int(segy.SampleCount)-1:])) }
	stride := headerBytes + 4*count(0)
	if size != int64(stride) && (stride+headerBytes > len(head) || count(stride) != count(0)) {
		d += 2 * decisive
	}
	if size%int64(stride) != 0 {
		d += decisive
	}
	for at := 0; at < int(segy.Identification)-1; at += 4 { // trace and record numbers are small
		d += bits.Len32(order.Uint32(head[at:]))
	}
	for at := headerBytes; at+4 <= min(stride, len(head)); at += 4 { // swapped floats have any exponent
		if v := math.Abs(float64(math.Float32frombits(order.Uint32(head[at:])))); v != 0 && !(1e-20 < v && v < 1e20) {
			d++
		}
	}
	return d
}
