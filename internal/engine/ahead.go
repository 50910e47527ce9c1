package engine

import (
	"context"

	"rtm.example/rtm/internal/watch"
)

// openTraces readies this rank to read any shot's traces.
func (w *worker) openTraces(ctx context.Context) error {
	w.pulse.Enter("opening the index of the traces")
	release, err := w.Survey.Hold(watch.With(ctx, w.pulse))
	if err == nil {
		w.later(release)
	}
	return err
}
