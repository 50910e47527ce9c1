package launch

import (
	"context"
	"fmt"
	"io"
	"time"

	"rtm.example/rtm/internal/tool/launch/shell"
)

// Log returns the job's log from a byte on. It is empty until the job has begun.
func (j *Job) Log(ctx context.Context, from int) (string, error) {
	return j.Run(ctx, shell.Line("[ ! -e %[1]s ] || tail -c %[2]s %[1]s", j.file(logFile), fmt.Sprint("+", from+1)))
}

// Wait copies the log to w until the job has ended. It asks less and less often, to spare
// the scheduler, and outlasts a few failures in a row, as when a connection drops.
func (j *Job) Wait(ctx context.Context, w io.Writer) error {
	const patience = 5
	for began, copied, failures := time.Now(), 0, 0; ; {
		var text string
		err := j.Refresh(ctx)
		if err == nil {
			text, err = j.Log(ctx, copied)
		}
		copied += len(text)
		_, _ = io.WriteString(w, text) // a closed terminal must not lose the results
		if failures++; err == nil {
			failures = 0
		}
		if err == nil && j.Last.Ended() || failures == patience {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(max(time.Since(began)/10, 200*time.Millisecond), time.Minute)):
		}
	}
}
