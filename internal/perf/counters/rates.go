package counters

import (
	"math"
	"slices"
	"strconv"
	"time"
)

const (
	// A slow link lets its two ends take turns at being late, so that every other
	// exchange is over at once. Only several in a row show its rate.
	batch = 8

	perOctave, slowest, octaves = 8, -20, 32 // the bins reach from 2⁻²⁰ to 2¹² Gb/s
)

// rates is a histogram of a link's bytes by the rate at which they went.
type rates struct {
	bins             [perOctave * octaves]int
	exchanges, bytes int // of the open batch
	took             time.Duration
}

func (r *rates) add(bytes int, took time.Duration) {
	r.exchanges, r.bytes, r.took = r.exchanges+1, r.bytes+bytes, r.took+took
	if r.exchanges == batch {
		r.file()
	}
}

func (r *rates) file() {
	gbps := 8 * float64(r.bytes) / float64(max(r.took.Nanoseconds(), 1))
	bin := min(max(perOctave*(math.Log2(gbps)-slowest), 0), perOctave*octaves-1)
	r.bins[int(bin)] += r.bytes
	r.exchanges, r.bytes, r.took = 0, 0, 0
}

// upperQuartile returns the Gb/s that a quarter of the bytes reached, to 5%; or 0 if there are none.
func (r *rates) upperQuartile() float64 {
	r.file()
	total, faster := 0, 0
	for _, bytes := range r.bins {
		total += bytes
	}
	for bin, bytes := range slices.Backward(r.bins[:]) {
		if faster += bytes; bytes > 0 && 4*faster >= total {
			return math.Exp2(slowest + (float64(bin)+0.5)/perOctave)
		}
	}
	return 0
}

// short rounds to five digits, which keeps the report small.
func short(v float64) float32 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', 4, 64), 64)
	return float32(v)
}
