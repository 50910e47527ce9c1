package stack_test

import (
	"slices"
	"testing"

	"rtm.example/rtm/internal/image/stack"
)

func TestDifferencesDoNotShowAHeaderSizeOfZero(t *testing.T) {
	selecting := func(value string) stack.Manifest {
		return stack.Manifest{Fingerprint: map[string]string{"data.select": value}}
	}
	got := stack.Differences(selecting("byte 9, size 0, values [1]"), selecting("byte 9, size 2, values [1]"))
	want := []stack.Difference{{Name: "data.select", A: "byte 9, values [1]", B: "byte 9, size 2, values [1]"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
