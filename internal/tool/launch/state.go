package launch

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rtm.example/rtm/internal/tool/launch/shell"
	"rtm.example/rtm/internal/tool/launch/target"
)

// The phases of a job.
const (
	Queued    = "queued"
	Running   = "running"
	Done      = "done"
	Failed    = "failed"
	Stopped   = "stopped" // with its finished shots saved
	Cancelled = "cancelled"
)

// The exit statuses of rtm that a job without one of its own is given.
const (
	statusFailed  = 1
	statusStopped = 75
)

// A State is how a job stands.
type State struct {
	Phase    string `json:"phase"`
	Status   int    `json:"status"`   // the exit status, once it has ended
	Progress string `json:"progress"` // why it waits, or the last that rtm logged, or else the log's last line
}

// Ended reports whether the job will run no more.
func (s State) Ended() bool { return s.Phase != Queued && s.Phase != Running }

// Refresh brings Last up to date. It does not reach the target for a job that has ended.
func (j *Job) Refresh(ctx context.Context) error {
	if j.Last.Ended() {
		return nil
	}
	state, err := j.state(ctx)
	if err == nil {
		j.Last = state
	}
	return err
}

// Revive notices that an unfinished job's script was started again by hand, and is running or done.
// If the target does not answer, the end that was last seen stands.
func (j *Job) Revive(ctx context.Context) {
	if !j.Last.Ended() || j.Last.Phase == Done {
		return
	}
	if state, err := j.state(ctx); err == nil && (!state.Ended() || state.Phase == Done) {
		j.Last = state
	}
}

// state asks whether the job is alive before it reads the files, so that one that has ended has written them.
func (j *Job) state(ctx context.Context) (State, error) {
	slurm, alive, err := j.alive(ctx)
	if err != nil {
		return State{}, err
	}
	out, err := j.Run(ctx, shell.Line(`cd %s 2>/dev/null || exit 0
echo "$(cat %s 2>/dev/null)"; echo "$(ls %s 2>/dev/null)"; tail -n 200 %[4]s 2>/dev/null | grep -a '^rtm: ' | tail -n 1 | grep -a . || tail -n 1 %[4]s 2>/dev/null || true`, j.file(""), statusFile, cancelFile, logFile))
	if err != nil {
		return State{}, err
	}
	lines := strings.Split(out+"\n\n", "\n")
	status, unwritten := strconv.Atoi(lines[0])
	s := State{Phase: alive.Phase, Progress: strings.TrimPrefix(lines[2], "rtm: ")}
	switch {
	case alive.Phase == Queued:
		return alive, nil
	case alive.Phase == Running:
	case slurm == "COMPLETED" || unwritten == nil && status == 0:
		s.Phase = Done
	case slurm == "CANCELLED" || lines[1] != "":
		s.Phase, s.Status = Cancelled, statusStopped
	case unwritten != nil:
		s.Phase, s.Status, s.Progress = Failed, statusFailed, strings.TrimSpace("it ended without an exit status "+slurm)
	case status == statusStopped:
		s.Phase, s.Status = Stopped, status
	default:
		s.Phase, s.Status = Failed, status
	}
	return s, nil
}

// alive returns the state of a job of this name that is queued or running, and otherwise
// Slurm's last word on this one, if it remembers. It learns the ID of a job that it finds alive.
func (j *Job) alive(ctx context.Context) (slurm string, s State, err error) {
	if j.Kind != target.Slurm {
		out, err := j.Run(ctx, shell.Line(`read -r pid host 2>/dev/null <%s || exit 0
[ "$host" = "$HOSTNAME" ] || [ -e %[2]s ] || { echo "the job was started on $host; ask there, or if that host is gone, delete" %[1]s >&2; exit 1; }
if grep -qszxF %[3]s "/proc/$pid/cmdline"; then echo "$pid"; fi`, j.file(pidFile), j.file(statusFile), j.queueName()))
		if out != "" {
			j.ID, s.Phase = strings.TrimSpace(out), Running
		}
		return "", s, err
	}
	out, err := j.Run(ctx, shell.Words("squeue", "--noheader", "--all", "--states=all", "--name="+j.queueName(), "--format=%i %T %r")+` --user="$(id -u)"`)
	ended := []string{"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"}
	for _, field := range regexp.MustCompile(`(?m)^(\d+) (\w+) (.*)$`).FindAllStringSubmatch(out, -1) {
		switch id, state, reason := field[1], field[2], field[3]; {
		case state == "RUNNING" || state == "COMPLETING":
			j.ID = id
			return "", State{Phase: Running}, nil
		case !slices.Contains(ended, state):
			j.ID = id
			return "", State{Phase: Queued, Progress: fmt.Sprintf("%s (%s)", state, reason)}, nil
		case id == j.ID:
			slurm = state
		}
	}
	return slurm, s, err
}

// Cancel ends the job for good. Its saved shots stay, for the next submission to resume from.
func (j *Job) Cancel(ctx context.Context) error {
	if err := j.Refresh(ctx); err != nil {
		return err
	}
	if j.Last.Ended() {
		return fmt.Errorf("%s has already ended: %s", j.Name, j.Last.Phase)
	}
	// Slurm's own scancel leaves no time to save, so a running job is asked to stop, and the mark keeps it from requeueing.
	command := shell.Line("kill -TERM %s", j.ID)
	if j.Kind == target.Slurm {
		command = shell.Line(`if [ "$(squeue --noheader --jobs=%[1]s --format=%%T)" = RUNNING ] && [ ! "$again" ]
then scontrol update JobId=%[1]s Requeue=0 && scancel --batch --signal=USR1 %[1]s
else scancel %[1]s; fi`, j.ID)
	}
	_, err := j.Run(ctx, shell.Line("again=$(ls %[1]s 2>/dev/null); touch %[1]s\n", j.file(cancelFile))+command)
	return err
}
