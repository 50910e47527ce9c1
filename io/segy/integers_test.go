package segy_test

import (
	"encoding/binary"
	"testing"
)

func TestUnsignedBitsFollowTheFormatCode(t *testing.T) {
	const samples = 24 // of two bytes, which every sample size divides
	for _, c := range []struct{ code, size, want int }{
		{1, 4, 0}, {3, 2, 0}, {5, 4, 0}, {10, 4, 32}, {11, 2, 16}, {12, 8, 64}, {15, 3, 24}, {16, 1, 8},
	} {
		b := testFile{samples: samples}.bytes()
		binary.BigEndian.PutUint16(b[3220:], uint16(2*samples/c.size))
		binary.BigEndian.PutUint16(b[3224:], uint16(c.code))
		if got := open(t, save(t, b)).UnsignedBits(); got != c.want {
			t.Errorf("format %d has %d unsigned bits, want %d", c.code, got, c.want)
		}
	}
}
