package signal

import (
	"math"
	"testing"
)

func TestSincInterpolatesDownToFourSamplesPerPeriod(t *testing.T) {
	for x := -2.0; x < 2; x += 0.0625 {
		for _, k := range []float64{0, 0.7, math.Pi / 2} {
			first, w := Sinc(x)
			var got float64
			for i := range w {
				got += float64(w[i]) * math.Cos(k*float64(first+i)+1)
			}
			if want := math.Cos(k*x + 1); math.Abs(got-want) > 2e-3 {
				t.Errorf("wavenumber %g at %g: %g, want %g", k, x, got, want)
			}
		}
	}
}

func TestKaiserSincInterpolatesAsFarAsItsLengthAllows(t *testing.T) {
	for _, c := range []struct {
		radius int
		// The highest wavenumber is in radians per sample.
		beta, wavenumber, tolerance float64
	}{
		{4, 6, 0, 1e-15},
		{4, 6, 1.5, 2e-3},
		{8, 8, 2.1, 2e-4},
	} {
		for x := float64(c.radius - 1); x <= float64(c.radius); x += 0.0625 {
			var got float64
			for i, weight := range KaiserSinc(x, c.radius, c.beta) {
				got += weight * math.Cos(c.wavenumber*float64(i)+1)
			}
			if want := math.Cos(c.wavenumber*x + 1); !(math.Abs(got-want) < c.tolerance) {
				t.Errorf("radius %d, wavenumber %g at %g: %g, want %g", c.radius, c.wavenumber, x, got, want)
			}
		}
	}
}

func TestFilterKeepsTheBandAndDropsHum(t *testing.T) {
	r, to := Ricker{Frequency: 8, Delay: 0.9}, Axis{-0.1, 0.0071, 300}
	for _, from := range []Axis{{0, 0.001, 2001}, {0.4, 0.004, 300}, {0, 0.016, 126}} {
		trace, got := make([]float32, from.Count), make([]float32, to.Count)
		for i := range trace {
			trace[i] = float32(r.At(from.Time(i)))
			if from.Interval < 0.01 {
				trace[i] += float32(math.Pow(math.Sin(math.Pi*float64(i)/float64(from.Count)), 2) * math.Sin(2*math.Pi*60*from.Time(i)))
			}
		}
		for _, backward := range []bool{false, true} {
			NewInjection(Band{Limit: 35, NegativeDerivative: backward}, Dispersion{}, from, to).Apply(got, trace, func(float64) float64 { return 2 })
			for i, v := range got {
				want, size := 2*r.At(to.Time(i)), 2.0
				if backward {
					want, size = (r.At(to.Time(i)-1e-6)-r.At(to.Time(i)+1e-6))/1e-6, 100
				}
				if math.Abs(float64(v)-want) > 3e-3*size {
					t.Fatalf("from %v, backward %v: %g at %g s, want %g", from, backward, v, to.Time(i), want)
				}
			}
		}
	}
}

func TestBandpassHasItsCorners(t *testing.T) {
	b := Band{Limit: 100, Corners: []float64{4, 8, 40, 50}}
	for f, want := range map[float64]float64{3: 0, 6: 0.5, 20: 1, 45: 0.5, 51: 0} {
		if got := real(b.Response(f)); math.Abs(got-want) > 1e-12 {
			t.Errorf("gain %g at %g Hz, want %g", got, f, want)
		}
	}
}

func TestMuteRemovesTheEarlyEventOnly(t *testing.T) {
	mute := Mute{{100, 0.2}, {1100, 1.2}}
	for offset, want := range map[float64]float64{0: 0.2, 600: 0.7, 5000: 1.2} {
		if got := mute.At(offset); math.Abs(got-want) > 1e-12 {
			t.Errorf("mute at %g m is %g s, want %g", offset, got, want)
		}
	}
	axis := Axis{0, 0.004, 400}
	trace, got := make([]float32, axis.Count), make([]float32, axis.Count)
	for i := range trace {
		trace[i] = float32(Ricker{10, 0.4}.At(axis.Time(i)) + Ricker{10, 1}.At(axis.Time(i)))
	}
	record := func(int) Record { return Record{Axis: axis, Samples: trace, Offset: 600, Weight: 1} }
	NewConditioner(Conditioning{Mute: mute}, Band{Limit: 50}, Dispersion{}, axis, 1).Apply([][]float32{got}, record)
	if early, late := got[100], got[250]; math.Abs(float64(early)) > 1e-3 || math.Abs(float64(late)-1) > 2e-3 {
		t.Errorf("the events have heights %g and %g, want 0 and 1", early, late)
	}
}

func TestInjectionAndRecordingUndoEachOtherButForTheSlope(t *testing.T) {
	r := Ricker{Frequency: 12, Delay: 0.1}
	d, axis := Dispersion{Step: 0.003, Origin: r.Delay}, Axis{-0.1, 0.003, 900}
	late, all := Ricker{r.Frequency, 2.2}, func(float64) float64 { return 1 }
	trace, wavelet, stepped, back := make([]float32, axis.Count), make([]float32, axis.Count), make([]float32, axis.Count), make([]float32, axis.Count)
	for i := range trace {
		trace[i], wavelet[i] = float32(late.At(axis.Time(i))), float32(r.Dispersed(d, axis.Time(i)))
	}
	NewInjection(Band{Limit: 60}, d, axis, axis).Apply(stepped, trace, all)
	if i := 766; stepped[i] > 0.8 {
		t.Errorf("the event is still %g at its true time", stepped[i])
	}
	recording := NewRecording(Band{Limit: 60}, d, axis, axis)
	for name, c := range map[string]struct {
		in    []float32
		want  Ricker
		limit float64
	}{"wavelet": {wavelet, r, 0.003}, "late event": {stepped, late, 0.02}} {
		recording.Apply(back, c.in, all)
		for i, v := range back {
			if want := c.want.At(axis.Time(i)); math.Abs(float64(v)-want) > c.limit {
				t.Fatalf("%s: %g at %g s, want %g", name, v, axis.Time(i), want)
			}
		}
	}
}
