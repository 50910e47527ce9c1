package survey

import (
	"math"
	"slices"

	"rtm.example/rtm/internal/sys/ranges"
	"rtm.example/rtm/io/segy"
)

// A correction is what a trace's headers say must be done to its stored samples.
type correction struct {
	// factor multiplies the samples. It holds the polarity, the weighting factor of integers, and the
	// transduction constant.
	factor float32
	mute   sampleSpan
}

// A sampleSpan is the samples from one index up to another.
type sampleSpan struct{ from, to int }

func (r *Reading) correctionOf(f *segy.File, h *segy.Header) correction {
	return correction{factor: f.WeightOf(h) * r.scaleOf(f, h), mute: muteOf(f, h)}
}

// scaleOf returns the product of a trace's polarity and its transduction constant.
func (r *Reading) scaleOf(f *segy.File, h *segy.Header) float32 {
	scale := float32(1)
	if constant, certain := f.TransductionOf(h); certain {
		scale = float32(constant)
	}
	if f.Recording.Reversed && !r.IgnorePolarity {
		return -scale
	}
	return scale
}

// muteOf returns the samples between the mute times in bytes 111-114. The span may reach past the trace.
func muteOf(f *segy.File, h *segy.Header) sampleSpan {
	start, end := h.Time(segy.MuteStart), h.Time(segy.MuteEnd)
	if end <= start || f.IntervalOf(h) == 0 {
		return sampleSpan{}
	}
	index := func(milliseconds float64) int {
		return max(0, int(math.Ceil((milliseconds-h.Start())*1e3/f.IntervalOf(h)-1e-6)))
	}
	if start == 0 { // A top mute also covers what was recorded before the shot.
		return sampleSpan{0, index(end)}
	}
	return sampleSpan{index(start), index(end)}
}

// unlessBottomMute returns the part of a trace that a mute covers. That is nothing if the trace holds
// only zeros after it: some programs store the start of a bottom mute in the field for the end of a mute.
func (m sampleSpan) unlessBottomMute(samples []float32) []float32 {
	if m.to == m.from || m.to >= len(samples) || !slices.ContainsFunc(samples[m.to:], isNotZero) {
		return nil
	}
	return samples[m.from:m.to]
}

func isNotZero(v float32) bool { return v != 0 }

// apply corrects a trace.
func (c correction) apply(samples []float32) {
	clear(c.mute.unlessBottomMute(samples))
	if c.factor != 1 {
		for k := range samples {
			samples[k] *= c.factor
		}
	}
}

// mutesSignal reports whether, in a sample of a file's live traces, the mute times of one cover more
// than a tenth of its energy. A mute that has been applied covers zeros, or only its own taper.
func mutesSignal(f *segy.File) (found bool, err error) {
	const sampledTraces = 16
	energy := func(samples []float32) (sum float64) {
		for _, v := range samples {
			sum += float64(v) * float64(v)
		}
		return sum
	}
	for _, trace := range ranges.Sample(f.Traces, sampledTraces) {
		err := f.Scan(trace, 1, func(_ int, h *segy.Header) error {
			mute := muteOf(f, h)
			if !h.Live() || mute.to == mute.from {
				return nil
			}
			samples := make([]float32, f.Samples)
			err := f.ReadUnbiased(samples, trace)
			found = energy(mute.unlessBottomMute(samples)) > energy(samples)/10
			return err
		})
		if found || err != nil {
			return found, err
		}
	}
	return false, nil
}

// statics returns, in seconds, the static that has been applied to a trace, and the sum of its source
// and receiver statics if none has. A positive static moves the events to later times.
func statics(h *segy.Header) (applied, pending float64) {
	if total := h.Time(segy.TotalStatic); total != 0 {
		return total / 1e3, 0
	}
	return 0, (h.Time(segy.SourceStatic) + h.Time(segy.ReceiverStatic)) / 1e3
}

// startOf returns the time of a trace's first sample in seconds, after data.statics.
func (r *Reading) startOf(h *segy.Header) float64 {
	start := h.Start() / 1e3
	if !r.UndoStatics && !r.ApplyStatics {
		return start
	}
	applied, pending := statics(h)
	if r.UndoStatics {
		return start - applied
	}
	return start + pending
}
