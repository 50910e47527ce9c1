package launch

import (
	"context"
	"fmt"
	"io"
	"time"

	"rtm.example/rtm/internal/tool/launch/shell"
)

// Log returns the job's log from a byte offset to its end. It is empty until the job has begun.
func (j *Job) Log(ctx context.Context, offset int) (string, error) {
	const command = "[ ! -e %[1]s ] || tail -c %[2]s %[1]s"
	return j.Run(ctx, shell.Line(command, j.file(logFile), fmt.Sprint("+", offset+1)))
}

// Wait copies the log to w until the job has ended. It polls less and less often, to spare the
// scheduler. It tolerates a few failures in a row, as when a connection drops.
func (j *Job) Wait(ctx context.Context, w io.Writer) error {
	const maxFailures = 5
	began := time.Now()
	copied, failures := 0, 0
	for {
		text, err := j.poll(ctx, copied)
		if err != nil {
			failures++
			if failures == maxFailures {
				return err
			}
		} else {
			failures = 0
			copied += len(text)
			_, _ = io.WriteString(w, text) // A closed terminal must not stop the results being fetched.
			if j.Last.Ended() {
				return nil
			}
		}
		pause := min(max(time.Since(began)/10, 200*time.Millisecond), time.Minute)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// poll refreshes the job's state, and then reads its log from an offset. In that order, the log of
// a job that is seen to have ended is complete.
func (j *Job) poll(ctx context.Context, offset int) (string, error) {
	if err := j.Refresh(ctx); err != nil {
		return "", err
	}
	return j.Log(ctx, offset)
}
