package counters

import (
	"math"
	"slices"
	"time"
)

// exchangesPerBatch is how many exchanges give one measurement of a link's rate. On a slow link
// the two ends take turns at being late, so that every other exchange is over at once. Only
// several in a row show the true rate.
const exchangesPerBatch = 8

// The bins of a rateHistogram are logarithmic, and reach from 2⁻²⁰ to 2¹² Gb/s.
const (
	lowestOctave  = -20
	octaves       = 32
	binsPerOctave = 8
)

// A rateHistogram counts a link's bytes by the rate at which they travelled.
type rateHistogram struct {
	bins [binsPerOctave * octaves]int
	// batch holds the exchanges that are not in a bin yet.
	batch exchangeBatch
}

type exchangeBatch struct {
	exchanges, bytes int
	took             time.Duration
}

func (h *rateHistogram) add(bytes int, took time.Duration) {
	h.batch.exchanges++
	h.batch.bytes += bytes
	h.batch.took += took
	if h.batch.exchanges == exchangesPerBatch {
		h.closeBatch()
	}
}

func (h *rateHistogram) closeBatch() {
	gbps := 8 * float64(h.batch.bytes) / float64(max(h.batch.took.Nanoseconds(), 1))
	bin := min(max(binsPerOctave*(math.Log2(gbps)-lowestOctave), 0), binsPerOctave*octaves-1)
	h.bins[int(bin)] += h.batch.bytes
	h.batch = exchangeBatch{}
}

// upperQuartile returns the rate in Gb/s that the fastest quarter of the bytes reached, to within
// 5%. It returns 0 if there are no bytes.
func (h *rateHistogram) upperQuartile() float64 {
	h.closeBatch()
	total := 0
	for _, bytes := range h.bins {
		total += bytes
	}
	faster := 0
	for bin, bytes := range slices.Backward(h.bins[:]) {
		faster += bytes
		if bytes > 0 && 4*faster >= total {
			return math.Exp2(lowestOctave + (float64(bin)+0.5)/binsPerOctave)
		}
	}
	return 0
}
