package directwave_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"rtm.example/rtm/internal/data/directwave"
	"rtm.example/rtm/internal/dsp/signal"
)

const speed, frequency, wavelength = 2000, 10, speed / frequency

// A scene is a spread over a flat reflector. Lengths are wavelengths.
type scene struct {
	nearest, length, step, depth float64
	direct, delay                float64 // the strength of the direct wave, and the time of the wavelet's peak
	modelError                   float64 // of the speed
}

func randomScene(r *rand.Rand) scene {
	return scene{
		nearest: 0.05 + 4*math.Pow(r.Float64(), 2), step: 0.125 + 0.6*math.Pow(r.Float64(), 2), depth: 0.7 + 3*r.Float64(),
		length: 5, delay: 0.1 + 0.2*r.Float64(), modelError: 0.02 * (2*r.Float64() - 1),
	}
}

func (s scene) find() *directwave.Arrival {
	wavelet := signal.Ricker{Frequency: frequency, Delay: s.delay}
	var traces []directwave.Trace
	for offset := s.nearest; offset < s.nearest+s.length; offset += s.step {
		direct, reflected := offset*wavelength, math.Hypot(offset, 2*s.depth)*wavelength
		predicted := direct / speed * (1 + s.modelError)
		t := directwave.Trace{Axis: signal.Axis{Interval: 0.008, Count: 250}, Distance: direct, Straight: predicted, First: predicted}
		for k := range t.Axis.Count {
			at := func(path float64) float64 { return wavelet.At(t.Axis.Time(k)-path/speed) / path }
			t.Samples = append(t.Samples, float32(s.direct*at(direct)+0.2*at(reflected)))
		}
		traces = append(traces, t)
	}
	return directwave.Find([][]directwave.Trace{traces}, signal.Ricker{Frequency: frequency}.Wavelet().WithDuration())
}

func TestTheDirectWaveIsFoundOverAnyReflector(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		s := randomScene(r)
		s.direct = 1
		if got := s.find(); got == nil || math.Abs(got.Peak-s.delay) > 0.12/frequency || got.Line {
			t.Errorf("%+v gives %+v", s, got)
		}
	}
}

func TestASpreadWithinAWavelengthOfTheSourceIsEnough(t *testing.T) {
	s := scene{nearest: 0.1, length: 0.7, step: 0.125, depth: 1, direct: 1, delay: 0.15}
	if got := s.find(); got == nil || math.Abs(got.Peak-s.delay) > 1e-3 || !got.Certain {
		t.Errorf("got %+v", got)
	}
}

func TestAReflectionAloneIsNotTakenForIt(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 150 {
		s := randomScene(r) // far out, a very shallow reflection is within a third of a period of the direct wave
		if got := s.find(); got != nil && math.Abs(got.Peak-s.delay) > 0.33/frequency {
			t.Errorf("%+v gives %+v", s, got)
		}
	}
}
