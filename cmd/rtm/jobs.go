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

// A jobFailure is the error of waiting for a job that did not succeed. The command exits with the
// job's own status.
type jobFailure struct{ job *launch.Job }

func (e jobFailure) Error() string {
	j := e.job
	return fmt.Sprintf("%s ended with status %d (%s); its log is %s",
		j.Name, j.Last.Status, j.Last.Phase, j.LogPath())
}

func jobsCommand(flags *flag.FlagSet, p *process) action {
	asJSON := jsonFlag(flags)
	return func(ctx context.Context, arguments []string) error {
		records, err := launch.UserRecords()
		if err != nil {
			return engine.Refusal(err)
		}
		if len(arguments) == 0 || slices.Equal(arguments, []string{"list"}) {
			jobs, unreadable := records.List()
			return errors.Join(unreadable, p.listJobs(ctx, records, jobs, *asJSON))
		}
		verb := arguments[0]
		known := slices.Contains([]string{"show", "log", "wait", "cancel", "fetch", "forget"}, verb)
		if len(arguments) != 2 || !known || *asJSON && verb != "show" {
			return engine.Refusal(errors.New("write `rtm jobs [-json]`, `rtm jobs show JOB [-json]`, " +
				"or `rtm jobs log|wait|cancel|fetch|forget JOB`"))
		}
		j, err := records.Find(arguments[1])
		if err != nil {
			return engine.Refusal(err)
		}
		if verb != "log" && verb != "forget" {
			j.DetectRestart(ctx)
		}
		switch verb {
		case "show":
			return p.showJob(ctx, records, j, *asJSON)
		case "log":
			return p.printJobLog(ctx, j)
		case "wait":
			return p.awaitJob(ctx, records, j)
		case "cancel":
			return j.Cancel(ctx)
		case "fetch":
			return p.fetchResults(ctx, j)
		}
		return records.Forget(j)
	}
}

// listJobs prints the current state of the jobs. If a job's target does not answer, it prints the
// last known state of that job, and returns the error at the end.
func (p *process) listJobs(ctx context.Context, records launch.Records, jobs []*launch.Job, asJSON bool) error {
	refreshErr := refreshJobs(ctx, records, jobs)
	if asJSON {
		list := append([]*launch.Job{}, jobs...) // An empty list must print as [], not null.
		return errors.Join(refreshErr, printJSON(p.out, list))
	}
	w := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "JOB\tTARGET\tID\tNODES\tSUBMITTED\tSTATE\tPROGRESS")
	for _, j := range jobs {
		submitted := j.Submitted.Local().Format(time.DateTime)
		fmt.Fprintf(w, "%s\t%s\t%s\t%d\t%s\t%s\t%s\n",
			j.Name, j.Target, j.ID, j.Nodes, submitted, j.Last.Phase, j.Last.Progress)
	}
	return errors.Join(refreshErr, w.Flush())
}

// refreshJobs asks each job's target for its state, and saves that in the job's record.
func refreshJobs(ctx context.Context, records launch.Records, jobs []*launch.Job) error {
	var errs []error
	for _, j := range jobs {
		if err := j.Refresh(ctx); err != nil {
			j.Last.Progress = "as last seen; the target does not answer"
			errs = append(errs, err)
			continue
		}
		errs = append(errs, records.Save(j))
	}
	return errors.Join(errs...)
}

func (p *process) showJob(ctx context.Context, records launch.Records, j *launch.Job, asJSON bool) error {
	err := p.listJobs(ctx, records, []*launch.Job{j}, asJSON)
	if !asJSON {
		fmt.Fprintf(p.out, "\nRanks  %d\nLog    %s\nImage  %s\n", j.Ranks, j.LogPath(), j.Outputs[0])
	}
	return err
}

func (p *process) printJobLog(ctx context.Context, j *launch.Job) error {
	text, readErr := j.Log(ctx, 0)
	_, writeErr := io.WriteString(p.out, text)
	return errors.Join(readErr, writeErr)
}

// awaitJob prints a job's log until the job ends, and then fetches its results.
func (p *process) awaitJob(ctx context.Context, records launch.Records, j *launch.Job) error {
	if err := j.Wait(ctx, escapingWriter{p.console.file}); err != nil {
		return fmt.Errorf("%w. The job may still be running: follow it with `rtm jobs wait %s`", err, j.Name)
	}
	if err := records.Save(j); err != nil {
		return err
	}
	if j.Last.Phase != launch.Done {
		return jobFailure{j}
	}
	return p.fetchResults(ctx, j)
}

func (p *process) fetchResults(ctx context.Context, j *launch.Job) error {
	if err := j.FetchResults(ctx, p.console.log); err != nil {
		return err
	}
	p.console.log("the image is " + j.Outputs[0])
	return nil
}
