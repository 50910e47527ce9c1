package survey

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"
)

// hashStation hashes where and when a trace was recorded. Sums of it do not depend on the traces' order.
func hashStation(t Trace) uint64 {
	var bytes [32]byte
	for i, v := range [...]float64{t.Receiver[0], t.Receiver[1], t.Receiver[2], t.Start} {
		binary.BigEndian.PutUint64(bytes[8*i:], math.Float64bits(v))
	}
	h := fnv.New64a()
	h.Write(bytes[:])
	sum := h.Sum64()
	return (sum ^ sum>>32) * 0x9e3779b97f4a7c15 // FNV alone is too nearly linear to be summed
}

// checkCopies refuses a shot that has the same receivers in two files, since it would count double.
// A shot whose receivers are shared out among files is welcome.
func (s *Survey) checkCopies(files []*tally) error {
	type spread struct {
		shot   shotKey
		traces int
		hash   uint64
	}
	holder := map[spread]int{}
	for i, t := range files {
		for _, key := range sortedKeys(t.spreads) {
			this := spread{key, t.shots[key].Traces, t.spreads[key]}
			if other, ok := holder[this]; ok {
				return fmt.Errorf("shot %d has the same source and receivers in %s and %s, and would be counted twice; leave one file out, or give a repeated shot its own field record number",
					key.number, s.Files[other], s.Files[i])
			}
			holder[this] = i
		}
	}
	return nil
}
