package rtm

import (
	"context"
	"errors"
	"fmt"
)

// cancelled returns the error of a run whose context may have ended. A cancellation reaches the parts
// of a run at different moments, so it can first show as a stop, a refusal or a failed message.
// Whatever it showed as, the error wraps the context's error, and its cause if it has one.
func cancelled(ctx context.Context, err error) error {
	if err == nil || ctx.Err() == nil {
		return err
	}
	cause := context.Cause(ctx)
	if errors.Is(cause, ctx.Err()) {
		return cause
	}
	return fmt.Errorf("%w: %w", ctx.Err(), cause)
}
