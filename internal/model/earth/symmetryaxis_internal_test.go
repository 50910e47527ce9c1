package earth

import (
	"math"
	"testing"
)

func TestSincosDegreesAgreesWithTheStandardLibrary(t *testing.T) {
	for angle := float32(-730); angle < 730; angle += 0.37 {
		sin, cos := sincosDegrees(angle)
		wantSin, wantCos := math.Sincos(degree * float64(angle))
		if !(math.Abs(sin-wantSin) < 1e-13 && math.Abs(cos-wantCos) < 1e-13) {
			t.Fatalf("%g° has the sine %g and the cosine %g, want %g and %g", angle, sin, cos, wantSin, wantCos)
		}
	}
}
