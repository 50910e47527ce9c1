package signal

import (
	"sync"
	"sync/atomic"
)

// A Record is a trace, with what conditioning needs to know of it.
type Record struct {
	Axis    Axis
	Samples []float32
	Offset  float64 // m
	Weight  float64
}

// A Bank conditions and filters traces on several threads, and resamples them to one axis.
type Bank struct {
	conditioning Conditioning
	design       func(from Axis) *Filter
	threads      []map[Axis]*channel
}

// A channel serves the traces on one time axis, for one thread.
type channel struct {
	filter  *Filter
	weights []float64
}

// NewBank returns a bank whose filters are those of [NewInjection].
func NewBank(c Conditioning, b Band, d Dispersion, to Axis, threads int) *Bank {
	bank := &Bank{c, func(from Axis) *Filter { return NewInjection(b, d, from, to) }, make([]map[Axis]*channel, threads)}
	for i := range bank.threads {
		bank.threads[i] = map[Axis]*channel{}
	}
	return bank
}

// Apply fills each to[i] from record(i). The result does not depend on the number of threads.
func (b *Bank) Apply(to [][]float32, record func(i int) Record) {
	Share(len(b.threads), len(to), func(thread, i int) {
		r := record(i)
		if b.conditioning.Cut(r.Axis).Count == 0 {
			clear(to[i])
			return
		}
		c := b.channel(thread, r.Axis)
		f, open := c.filter, b.conditioning.Mute.At(r.Offset)
		for k, w := range c.weights {
			f.weighted[k] = float64(r.Samples[k]) * w * r.Weight
		}
		for k := 0; k < len(c.weights) && f.From.Time(k) < open+cutTaper; k++ {
			f.weighted[k] *= Ramp(f.From.Time(k), open, open+cutTaper)
		}
		f.run(to[i])
	})
}

func (b *Bank) channel(thread int, a Axis) *channel {
	const most = 4 // bounds the memory where every trace has a recording delay of its own
	channels := b.threads[thread]
	if channels[a] == nil {
		if len(channels) == most {
			clear(channels)
		}
		channels[a] = &channel{b.design(b.conditioning.Cut(a)), b.conditioning.weights(a)}
	}
	return channels[a]
}

// Share calls do for each of n traces, on threads that each take the next as they fall idle.
func Share(threads, n int, do func(thread, i int)) {
	var next atomic.Int64
	var all sync.WaitGroup
	for thread := range min(threads, n) {
		all.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(thread, i)
			}
		})
	}
	all.Wait()
}
