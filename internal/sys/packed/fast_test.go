package packed_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"rtm.example/rtm/internal/sys/packed"
)

// Random bits reach every exponent, with overflow, underflow and fractions that are not normalised.
func TestManyNumbersDecodeAsEachAlone(t *testing.T) {
	const n = 50_003
	src := make([]byte, 4*n+1)[1:] // not aligned
	_, _ = rand.NewChaCha8([32]byte{}).Read(src)
	copy(src, "\x7f\x00\x00\x00\x80\x00\x00\x00\x00\x00\x00\x7f") // zeros with wild exponents
	for _, kind := range []packed.Type{{Kind: packed.Float, Size: 4}, {Kind: packed.IBM, Size: 4}, {Kind: packed.Signed, Size: 4}, {Kind: packed.Signed, Size: 2}} {
		for _, kind.Little = range []bool{false, true} {
			all, one := make([]float32, n+1), make([]float32, 1)
			kind.Decode(all[:n], src)
			for i, v := range all[:n] {
				kind.Decode(one, src[kind.Size*i:])
				if math.Float32bits(v) != math.Float32bits(one[0]) || all[n] != 0 {
					t.Fatalf("%+v: % x gives %g among many, and %g alone", kind, src[kind.Size*i:][:kind.Size], v, one[0])
				}
			}
		}
	}
}
