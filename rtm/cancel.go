package rtm

import (
	"context"
	"errors"
	"fmt"
)

// withCancellation returns the error of a run, or that of its context if the run failed and the
// context has ended. A cancellation reaches the parts of a run at different moments, so it can first
// show as a stop, a refusal or a failed message. The caller should see the context's error whichever
// it was, together with the context's cause if it has one.
func withCancellation(ctx context.Context, err error) error {
	if err == nil || ctx.Err() == nil {
		return err
	}
	cause := context.Cause(ctx)
	if errors.Is(cause, ctx.Err()) {
		return cause
	}
	return fmt.Errorf("%w: %w", ctx.Err(), cause)
}
