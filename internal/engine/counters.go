package engine

import (
	"context"

	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/wavefield"
	"rtm.example/rtm/rtm/result"
)

// replay returns frame k of the source, and counts the time that it takes.
func (w *worker) replay(ctx context.Context, source wavefield.Replay, k int) (device.Field, error) {
	defer w.rig.Watch.Enter(w.rig.Watch.Enter(result.Replay))
	return source.Frame(ctx, k)
}
