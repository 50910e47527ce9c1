package rtmtest

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/io/npy"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/rtm"
)

// Rounding is the misfit between images that differ only in the order of their sums. Under the default phase
// the unfiltered image comes from a second difference in time, which makes it up to 1.5·10⁻⁵.
const Rounding = 2e-5

// Long skips the test unless RTM_TEST_LONG=1.
func Long(t testing.TB) {
	t.Helper()
	if !need.Long() {
		t.Skip("set RTM_TEST_LONG=1 to run the slow tests")
	}
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantText checks that text holds each of the parts.
func WantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %s", part, text)
		}
	}
}

// WantRefusal checks that err is bad input, and holds each of the parts.
func WantRefusal(t testing.TB, err error, parts ...string) {
	t.Helper()
	if !errors.Is(err, rtm.ErrInput) {
		t.Fatalf("got %v, want a refusal with %q", err, parts)
	}
	WantText(t, err.Error(), parts...)
}

// WantFailure checks that err is a failure while running, and holds each of the parts.
func WantFailure(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil || errors.Is(err, rtm.ErrInput) || errors.Is(err, rtm.ErrStopped) {
		t.Fatalf("got %v, want a failure while running with %q", err, parts)
	}
	WantText(t, err.Error(), parts...)
}

// An Array is an image or a set of traces. Its last axis is the fastest.
type Array struct {
	Shape []int
	Data  []float32
}

// ReadNPY reads a whole .npy file.
func ReadNPY(t testing.TB, path string) Array {
	t.Helper()
	f, err := npy.Open(path)
	Must(t, err)
	defer f.Close()
	cells := 1
	for _, n := range f.Shape() {
		cells *= n
	}
	a := Array{f.Shape(), make([]float32, cells)}
	Must(t, f.Read(a.Data, make([]int, len(a.Shape)), a.Shape))
	return a
}

// ReadSEGY reads all the samples of a SEG-Y file.
func ReadSEGY(t testing.TB, path string) Array {
	t.Helper()
	f, err := segy.Open(path)
	Must(t, err)
	defer f.Close()
	a := Array{[]int{f.Traces, f.Samples}, make([]float32, f.Traces*f.Samples)}
	Must(t, f.Read(a.Data, 0, 0, f.Samples))
	return a
}

// Trace returns the values along the last axis, for the i-th combination of the others.
func (a Array) Trace(i int) []float32 {
	n := a.Shape[len(a.Shape)-1]
	return a.Data[i*n:][:n]
}

// Misfit returns ‖got − want‖ / ‖want‖.
func Misfit(got, want []float32) float64 {
	var difference, norm float64
	for i, v := range want {
		d := float64(got[i]) - float64(v)
		difference += d * d
		norm += float64(v) * float64(v)
	}
	return math.Sqrt(difference / norm)
}

// WantSame checks that two arrays have one shape, and differ by at most that Misfit.
// It fails if want is all zeros, since that would prove nothing.
func WantSame(t testing.TB, got, want Array, misfit float64) {
	t.Helper()
	if !slices.Equal(got.Shape, want.Shape) {
		t.Fatalf("the shape is %v, want %v", got.Shape, want.Shape)
	}
	if m := Misfit(got.Data, want.Data); !(m <= misfit) {
		t.Errorf("the misfit is %.3g, want at most %g", m, misfit)
	}
}
