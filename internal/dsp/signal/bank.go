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

	Muted   []Window                // the times that the automatic mute removes
	Moveout func(t float64) float64 // if not nil, the time at which each sample of the result was recorded
}

// A Conditioner conditions and filters traces on several threads, and resamples them to one axis.
type Conditioner struct {
	conditioning Conditioning
	lowCut       float64 // of the band-pass, Hz; 0 without one
	design       func(from Axis) *Filter
	threads      []map[Axis]*channel
}

// A channel serves the traces on one time axis, for one thread.
type channel struct {
	filter  *Filter
	weights []float64
	spare   []float64 // room for a second trace
}

// NewConditioner returns a bank whose filters are those of [NewInjection].
func NewConditioner(c Conditioning, b Band, d Dispersion, to Axis, threads int) *Conditioner {
	bank := &Conditioner{c, 0, func(from Axis) *Filter { return NewInjection(b, d, from, to) }, make([]map[Axis]*channel, threads)}
	if b.Corners != nil {
		bank.lowCut = b.Corners[0]
	}
	for i := range bank.threads {
		bank.threads[i] = map[Axis]*channel{}
	}
	return bank
}

// Apply fills each to[i] from record(i). The result does not depend on the number of threads.
func (b *Conditioner) Apply(to [][]float32, record func(i int) Record) {
	ForEachTrace(len(b.threads), len(to), func(thread, i int) {
		r := record(i)
		if b.conditioning.Cut(r.Axis).Count == 0 {
			clear(to[i])
			return
		}
		c := b.channel(thread, r.Axis)
		f, open := c.filter, b.conditioning.Mute.At(r.Offset)
		for k := range f.weighted {
			f.weighted[k] = float64(r.Samples[k])
		}
		if len(r.Muted) > 0 {
			c.spare = removeSlow(f.weighted, c.spare, f.From, r.Muted, b.lowCut)
		}
		for k, w := range c.weights {
			f.weighted[k] = f.weighted[k] * w * r.Weight
		}
		for k := 0; k < len(c.weights) && f.From.Time(k) < open+cutTaper; k++ {
			f.weighted[k] *= Ramp(f.From.Time(k), open, open+cutTaper)
		}
		for _, w := range r.Muted {
			w.zero(f.weighted, f.From)
		}
		if r.Moveout != nil {
			c.spare = append(c.spare[:0], f.weighted...)
			moveOut(f.weighted, c.spare, f.From, r.Moveout)
		}
		f.run(to[i])
	})
}

func (b *Conditioner) channel(thread int, a Axis) *channel {
	const most = 4 // bounds the memory where every trace has a recording delay of its own
	channels := b.threads[thread]
	if channels[a] == nil {
		if len(channels) == most {
			clear(channels)
		}
		channels[a] = &channel{filter: b.design(b.conditioning.Cut(a)), weights: b.conditioning.weights(a)}
	}
	return channels[a]
}

// moveOut sets each sample of to to what a trace on the same axis holds at another time.
func moveOut(to, trace []float64, a Axis, recorded func(t float64) float64) {
	for i := range to {
		first, taps := Sinc((recorded(a.Time(i)) - a.Start) / a.Interval)
		to[i] = 0
		for k := max(0, -first); k < min(len(taps), len(trace)-first); k++ {
			to[i] += float64(taps[k]) * trace[first+k]
		}
	}
}

// ForEachTrace calls do for each of n traces, on threads that each take the next as they fall idle.
func ForEachTrace(threads, n int, do func(thread, i int)) {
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
