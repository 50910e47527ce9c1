package rtm_test

import (
	"slices"
	"testing"

	"rtm.example/rtm/internal/testutil/rtmtest"
)

func TestWildValuesAreRemovedAndCountedOnAllRanks(t *testing.T) {
	shots := rtmtest.Line(2)
	shots[1].Traces[9] = make([]float32, len(shots[1].Traces[9])) // The wild trace is left out, as a dead one is.
	want, _ := rtmtest.New(t, 2, shots...).Migrate(1)

	shots[0].Traces[5][110] = 1e6
	shots[1].Traces[9] = slices.Repeat([]float32{1e30}, len(shots[1].Traces[9]))
	got, report := rtmtest.New(t, 2, shots...).Migrate(2, ranksPerShot(1))
	rtmtest.WantSame(t, got, want, 1e-5)
	if report.TracesDespiked != 1 || report.TracesWild != 1 || report.TracesSkipped != 0 {
		t.Errorf("the report counts %d despiked and %d wild traces, want 1 of each", report.TracesDespiked, report.TracesWild)
	}
}
