package plan

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"sync/atomic"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/dsp/signal"
)

// GatherDigest identifies a gather's geometry, to the millimetre and microsecond, and
// its samples. It adds up the traces' hashes, so their order does not matter.
func GatherDigest(g *survey.Gather, threads int) string {
	var sum [2]atomic.Uint64
	signal.ForEachTrace(threads, len(g.Traces), func(_, i int) {
		t, h := &g.Traces[i], sha256.New()
		at := t.Unprojected()
		for _, v := range [...]float64{at[grid.X], at[grid.Y], at[grid.Z], 1e3 * t.Start, 1e3 * t.Interval} {
			h.Write(binary.LittleEndian.AppendUint64(nil, uint64(int64(math.Round(1e3*v)))))
		}
		h.Write(comm.Bytes(t.Samples))
		hash := h.Sum(nil)
		sum[0].Add(binary.LittleEndian.Uint64(hash))
		sum[1].Add(binary.LittleEndian.Uint64(hash[8:]))
	})
	return hex.EncodeToString(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, sum[0].Load()), sum[1].Load()))
}
