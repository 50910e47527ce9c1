package rtm_test

import (
	"context"
	"errors"
	"testing"

	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/result"
)

func TestACancelledRunAlwaysReportsItsContext(t *testing.T) {
	reason := errors.New("the caller gave up")
	for ranks := 1; ranks <= 2; ranks++ {
		for _, fraction := range []float64{0, 0.24, 0.25, 0.4, 0.5} {
			c := rtmtest.New(t, 2, rtmtest.Line(8)...).Config("output.save_every=0s")
			ctx, cancel := context.WithCancelCause(t.Context())
			_, err := rtmtest.Ranks(t, ranks, func(_ int, o rtm.Options) (*result.Report, error) {
				o.Progress = func(_, _ int, done float64) {
					if done >= fraction {
						cancel(reason)
					}
				}
				return rtm.Migrate(ctx, c, o)
			})
			cancel(nil)
			if !errors.Is(err, context.Canceled) || !errors.Is(err, reason) || errors.Is(err, rtm.ErrStopped) {
				t.Errorf("on %d ranks, cancelled at %g, the run ended with %v", ranks, fraction, err)
			}
		}
	}
}
