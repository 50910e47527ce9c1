package signal

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// maxPredictionOrder is the number of earlier samples from which a predictor estimates the next.
const maxPredictionOrder = 32

// A predictor continues a trace beyond its known samples, by linear prediction:
//
//	x[i] = Σ c[k]·x[i − (k+1)·lag]
//
// Steady noise, such as swell or hum, goes on smoothly, while reflections die away. The same
// coefficients predict backward in time.
type predictor struct {
	// lag is the number of samples between two taps.
	lag int
	// coefficients[n][:n] holds c for a prediction from n samples, for each n up to order.
	coefficients [maxPredictionOrder + 1][maxPredictionOrder]float64
	order        int

	// The rest is working memory. The errors are those of predicting each run of samples.
	forwardErrors, backwardErrors [][]float64
	memory, series                []float64
}

// fit estimates the coefficients from some spans of a trace, by Burg's method. That minimises the
// sum of the forward and backward errors at each order in turn, and always gives a stable filter.
// The errors are tapered with a parabola, without which the frequency of a tone would be biased by
// its phase at the ends.
func (p *predictor) fit(trace []float64, spans []span) {
	// This share of white noise keeps a noise-free synthetic from predicting ever larger values.
	const whiteNoise = 1e-12
	p.gatherRuns(trace, spans)
	var floor float64
	for _, run := range p.forwardErrors {
		meanTaper := float64(len(run)*len(run)) / 6
		floor += 2 * whiteNoise * meanTaper * floats.Dot(run, run)
	}
	for p.order = 0; p.order < maxPredictionOrder; p.order++ {
		n := p.order
		var cross, power float64
		for i := range p.forwardErrors {
			f, b := p.errorPairs(i)
			for k := range f {
				taper := float64((k + 1) * (len(f) - k))
				cross += taper * 2 * f[k] * b[k]
				power += taper * (f[k]*f[k] + b[k]*b[k])
			}
		}
		if power == 0 {
			return
		}
		// Levinson's recursion adds one coefficient, the partial correlation r.
		old, next := p.coefficients[n][:n], p.coefficients[n+1][:n+1]
		r := cross / (power + floor*(1+floats.Dot(old, old)))
		for k := range old {
			next[k] = old[k] - r*old[n-1-k]
		}
		next[n] = r
		for i := range p.forwardErrors {
			f, b := p.errorPairs(i)
			for k := range f {
				f[k], b[k] = f[k]-r*b[k], b[k]-r*f[k]
			}
		}
	}
}

// gatherRuns sets the errors of order 0, which are the samples themselves. A run takes one sample in
// every lag from a span. A long trace needs only one run of each span, and a short one takes more.
func (p *predictor) gatherRuns(trace []float64, spans []span) {
	const enoughSamples = 500
	p.forwardErrors, p.backwardErrors = p.forwardErrors[:0], p.backwardErrors[:0]
	p.memory = resized(p.memory, 2*len(trace))
	forward, backward := p.memory[:len(trace)], p.memory[len(trace):]
	taken := 0
	for phase := 0; phase < p.lag && taken < enoughSamples; phase++ {
		for _, s := range spans {
			first := taken
			for i := s.first + phase; i < s.end; i += p.lag {
				forward[taken], backward[taken] = trace[i], trace[i]
				taken++
			}
			p.forwardErrors = append(p.forwardErrors, forward[first:taken])
			p.backwardErrors = append(p.backwardErrors, backward[first:taken])
		}
	}
}

// errorPairs returns the forward and backward errors of run i that the next order correlates.
func (p *predictor) errorPairs(i int) (forward, backward []float64) {
	forward = p.forwardErrors[i]
	forward = forward[min(p.order+1, len(forward)):]
	return forward, p.backwardErrors[i][:len(forward)]
}

// largestError returns the largest error in predicting a span of a trace, each sample from those
// after it. Steady noise is predictable, so this measures the strongest arrival in the span.
func (p *predictor) largestError(trace []float64, s span) (largest float64) {
	for i := s.first; i < min(s.end, len(trace)-p.order*p.lag); i += p.lag {
		residual := trace[i]
		for k, c := range p.coefficients[p.order][:p.order] {
			residual -= c * trace[i+(k+1)*p.lag]
		}
		largest = max(largest, math.Abs(residual))
	}
	return largest
}

// extend returns the n samples that follow the known ones. With backward, it returns those that come
// before them instead, the nearest first. The result is valid until the next call.
func (p *predictor) extend(known []float64, n int, backward bool) []float64 {
	history := min(len(known), p.order*p.lag)
	p.series = resized(p.series, history+n)
	x := p.series
	for i := range history {
		if backward {
			x[i] = known[history-1-i]
		} else {
			x[i] = known[len(known)-history+i]
		}
	}
	for i := history; i < len(x); i++ {
		order := min(p.order, i/p.lag)
		var sum float64
		for k, c := range p.coefficients[order][:order] {
			sum += c * x[i-(k+1)*p.lag]
		}
		x[i] = sum
	}
	return x[history:]
}

// resized returns a slice of n values of any content, in the memory of s if they fit.
func resized(s []float64, n int) []float64 {
	if n > cap(s) {
		return make([]float64, n)
	}
	return s[:n]
}
