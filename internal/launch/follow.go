package launch

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"rtm.example/rtm/internal/launch/shell"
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

// FetchResults copies a finished job's results and log to where they would be had it run here.
func (j *Job) FetchResults(ctx context.Context) error {
	if err := j.Refresh(ctx); err != nil {
		return err
	}
	if j.Last.Phase != Done { // an image there would be an earlier run's
		return fmt.Errorf("%s has no results, since its state is %q; see `rtm jobs log %[1]s`", j.Name, j.Last.Phase)
	}
	if j.SSH == "" {
		return nil
	}
	if _, err := j.Run(ctx, shell.Words("ls", j.there(j.Outputs[0]))); err != nil {
		return err
	}
	for _, path := range append([]string{filepath.Join(j.Folder, logFile)}, j.Outputs...) {
		folder, name := filepath.Split(filepath.Clean(path))
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
		// An earlier stack's files must go, or its manifest could pass for the newest. Nothing else is deleted.
		err := j.Fetch(ctx, j.there(folder), folder, []string{name}, "--ignore-times", "--keep-dirlinks", "--delete-after",
			"--filter=R rtm-manifest.*", "--filter=R rtm-tiles.*", "--filter=P *")
		if err != nil {
			return err
		}
	}
	return nil
}
