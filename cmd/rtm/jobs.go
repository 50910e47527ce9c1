package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/tool/launch"
)

// A jobEnd is the failure of a job that was waited for. Its exit status becomes this command's.
type jobEnd struct{ job *launch.Job }

func (e jobEnd) Error() string {
	return fmt.Sprintf("%s ended with status %d (%s); its log is %s", e.job.Name, e.job.Last.Status, e.job.Last.Phase, e.job.LogPath())
}

func jobs(flags *flag.FlagSet, p *process) action {
	asJSON := jsonFlag(flags)
	return func(ctx context.Context, arguments []string) error {
		records, err := launch.UserRecords()
		if err != nil {
			return engine.Refusal(err)
		}
		if len(arguments) == 0 || slices.Equal(arguments, []string{"list"}) {
			all, err := records.List()
			return errors.Join(err, p.list(ctx, records, all, *asJSON))
		}
		verb := arguments[0]
		if len(arguments) != 2 || !slices.Contains([]string{"show", "log", "wait", "cancel", "fetch", "forget"}, verb) || *asJSON && verb != "show" {
			return engine.Refusal(errors.New("write `rtm jobs [-json]`, `rtm jobs show JOB [-json]`, or `rtm jobs log|wait|cancel|fetch|forget JOB`"))
		}
		j, err := records.Find(arguments[1])
		if err != nil {
			return engine.Refusal(err)
		}
		if verb != "log" && verb != "forget" {
			j.Revive(ctx)
		}
		switch verb {
		case "show":
			if err = p.list(ctx, records, []*launch.Job{j}, *asJSON); !*asJSON {
				fmt.Fprintf(p.out, "\nRanks  %d\nLog    %s\nImage  %s\n", j.Ranks, j.LogPath(), j.Outputs[0])
			}
			return err
		case "log":
			text, err := j.Log(ctx, 0)
			_, failure := io.WriteString(p.out, text)
			return errors.Join(err, failure)
		case "wait":
			return p.await(ctx, records, j)
		case "cancel":
			return j.Cancel(ctx)
		case "fetch":
			return p.fetch(ctx, j)
		}
		return records.Forget(j)
	}
}

// list shows the jobs. One whose target does not answer is shown as last seen, and its error returned.
func (p *process) list(ctx context.Context, records launch.Records, all []*launch.Job, asJSON bool) (err error) {
	w := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0)
	if !asJSON {
		fmt.Fprintln(w, "JOB\tTARGET\tID\tNODES\tSUBMITTED\tSTATE\tPROGRESS")
	}
	for _, j := range all {
		failure := j.Refresh(ctx)
		if failure == nil {
			failure = records.Save(j)
		} else {
			j.Last.Progress = "as last seen; the target does not answer"
		}
		if err = errors.Join(err, failure); !asJSON {
			fmt.Fprintf(w, "%s\t%s\t%s\t%d\t%s\t%s\t%s\n", j.Name, j.Target, j.ID, j.Nodes, j.Submitted.Local().Format(time.DateTime), j.Last.Phase, j.Last.Progress)
		}
	}
	if asJSON {
		return errors.Join(err, printJSON(p.out, append([]*launch.Job{}, all...)))
	}
	return errors.Join(err, w.Flush())
}

// await follows a job to its end, and fetches its results.
func (p *process) await(ctx context.Context, records launch.Records, j *launch.Job) error {
	if err := j.Wait(ctx, escaped{p.console.file}); err != nil {
		return fmt.Errorf("%w. The job may still be running: follow it with `rtm jobs wait %s`", err, j.Name)
	}
	if err := records.Save(j); err != nil {
		return err
	}
	if j.Last.Phase != launch.Done {
		return jobEnd{j}
	}
	return p.fetch(ctx, j)
}

func (p *process) fetch(ctx context.Context, j *launch.Job) error {
	err := j.FetchResults(ctx, p.console.log)
	if err == nil {
		p.console.log("the image is " + j.Outputs[0])
	}
	return err
}
