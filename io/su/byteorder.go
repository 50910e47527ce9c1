package su

import (
	"encoding/binary"
	"math"
	"math/bits"

	"rtm.example/rtm/internal/sys/packed"
	"rtm.example/rtm/io/segy"
)

const traceHeaderSize = 240

// isLittleEndian finds the byte order of an SU file from its first trace and second trace header.
func isLittleEndian(path string) (bool, error) {
	f, err := packed.Open(path)
	if err != nil {
		return false, err
	}
	defer f.Close()
	const longestTrace = traceHeaderSize + 4*math.MaxUint16
	head := make([]byte, min(f.Size, longestTrace+traceHeaderSize))
	if err := f.Fill(head, 0); err != nil {
		return false, err
	}
	if len(head) <= traceHeaderSize {
		return false, nil // Package segy refuses the file in either order.
	}
	return misfit(head, f.Size, binary.LittleEndian) <= misfit(head, f.Size, binary.BigEndian), nil
}

// misfit scores how badly a byte order suits head, which is the start of a file of fileSize bytes.
func misfit(head []byte, fileSize int64, order binary.ByteOrder) int {
	const decisive = 1 << 24 // This is more than the scores of all the numbers can add up to.
	sampleCount := func(traceOffset int) int {
		return int(order.Uint16(head[traceOffset+int(segy.SampleCount)-1:]))
	}
	score := 0

	traceSize := traceHeaderSize + 4*sampleCount(0)
	countRecurs := traceSize+traceHeaderSize <= len(head) && sampleCount(traceSize) == sampleCount(0)
	if fileSize != int64(traceSize) && !countRecurs {
		score += 2 * decisive
	}
	if fileSize%int64(traceSize) != 0 {
		score += decisive
	}

	// The trace and record numbers in bytes 1-28 are small in the right order.
	for at := 0; at < int(segy.Identification)-1; at += 4 {
		score += bits.Len32(order.Uint32(head[at:]))
	}
	// Floats in the wrong order have exponents of any size.
	for at := traceHeaderSize; at+4 <= min(traceSize, len(head)); at += 4 {
		v := math.Abs(float64(math.Float32frombits(order.Uint32(head[at:]))))
		plausible := v == 0 || 1e-20 < v && v < 1e20
		if !plausible {
			score++
		}
	}
	return score
}
