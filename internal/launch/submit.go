package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"rtm.example/rtm/internal/launch/shell"
	"rtm.example/rtm/internal/launch/target"
	"rtm.example/rtm/internal/restart"
)

// Submit stages the job, starts or queues it, and records it. After an error nothing is running that was not before.
func (d *Draft) Submit(ctx context.Context, records Records) error {
	if d.config.Survey != nil {
		return errors.New("[survey] holds no traces to migrate, so it serves only -dry-run; make them with `rtm model`, and name them in data.files")
	}
	lock, err := records.lock(d.Job.Name)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := d.refuseTwin(ctx, records); err != nil {
		return err
	}
	install := d.installHere
	if d.Job.SSH != "" {
		install = d.installThere
	}
	if err := install(ctx); err != nil {
		return err
	}
	if err := d.Job.start(ctx); err != nil {
		return err
	}
	if err := records.Save(d.Job); err != nil {
		return errors.Join(err, d.Job.Cancel(ctx))
	}
	return nil
}

// refuseTwin looks for a job that is making the same image: where it was last sent, and on this target.
func (d *Draft) refuseTwin(ctx context.Context, records Records) error {
	twins := []*Job{d.Job}
	if earlier, err := records.read(d.Job.Name); err == nil && !earlier.Last.Ended() {
		twins = []*Job{earlier, d.Job}
	} else if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	for _, twin := range twins {
		state, err := twin.state(ctx)
		switch {
		case err != nil && twin != d.Job:
			return fmt.Errorf("cannot tell whether %s is still running on %s: %w. If it is not, run `rtm jobs forget %[1]s`", twin.Name, twin.Target, err)
		case err != nil:
			return err
		case !state.Ended():
			return fmt.Errorf("%s is already %s on %s, and writes %s; wait for it, or run `rtm jobs cancel %[1]s`", twin.Name, state.Phase, twin.Target, twin.Outputs[0])
		}
	}
	return nil
}

// installHere writes the script. Claiming the work folder for a moment finds a run that was started by hand.
func (d *Draft) installHere(context.Context) error {
	work, err := restart.Claim(d.config.Output.WorkPath(), d.plan.Manifest, d.request.DiscardState)
	if err != nil {
		return err
	}
	if err := work.Release(); err != nil {
		return err
	}
	return d.writeScript(d.Job.Folder)
}

func (d *Draft) writeScript(folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, scriptFile), []byte(d.Script), 0o777)
}

// installThere copies the inputs to their own paths below the target's folder, so that jobs share them.
func (d *Draft) installThere(ctx context.Context) error {
	j, inputs := d.Job, d.paths.read()
	if d.self != "" {
		inputs = append(inputs, d.self)
	}
	for i, path := range inputs {
		inputs[i] = filepath.Clean(path)
	}
	if err := j.Send(ctx, "", j.Root, inputs, "--copy-links", "--executability"); err != nil {
		return err
	}
	if d.self != "" {
		if _, err := j.Run(ctx, shell.Words(j.there(d.self), "version")); err != nil {
			return fmt.Errorf("%w. Install an rtm that runs there, and name it in %s.binary", err, j.Target)
		}
	}
	if err := d.sendFolder(ctx); err != nil || !d.request.DiscardState {
		return err
	}
	_, err := j.Run(ctx, shell.Line("rm -f %s/rtm-manifest.*", j.there(d.config.Output.WorkPath()))) // the run sweeps up the tiles
	return err
}

// sendFolder makes the job's folder there. The job reads its shots through links, since
// a glob of data.files would also match the copies of files that have since been removed here.
func (d *Draft) sendFolder(ctx context.Context) error {
	folder, err := os.MkdirTemp("", "rtm-job")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	text, err := os.ReadFile(d.config.File)
	err = errors.Join(err, os.WriteFile(filepath.Join(folder, configFile), text, 0o666), d.writeScript(folder), os.Mkdir(filepath.Join(folder, shotsDir), 0o777))
	for i := 0; i < len(d.paths.shots) && err == nil; i++ {
		shot := d.paths.shots[i]
		err = os.Symlink(d.Job.there(shot), filepath.Join(folder, shotsDir, fmt.Sprintf("%07d-%s", i+1, filepath.Base(shot))))
	}
	if err != nil {
		return err
	}
	return d.Job.Send(ctx, folder, d.Job.file(""), []string{scriptFile, configFile, shotsDir}, "--links", "--delete", "--ignore-times")
}

// start clears away the last submission's files, keeping its log as log.old, and hands the script over.
func (j *Job) start(ctx context.Context) error {
	_, err := j.Run(ctx, shell.Line("cd %s && rm -f %s %s %s && { [ ! -e %[5]s ] || mv %[5]s %[5]s.old; }", j.file(""), statusFile, cancelFile, pidFile, logFile))
	if err != nil {
		return err
	}
	command := shell.Words("sbatch", "--parsable", j.file(scriptFile))
	if j.Kind != target.Slurm {
		// The job's name tells its process from a later one with the same id.
		command = shell.Line(`setsid nohup bash %s %s >>%s 2>&1 &
echo "$! $HOSTNAME" >%s && echo $!
while [ -e /proc/$!/exe ] && ! grep -qzxF %[2]s /proc/$!/cmdline; do sleep 0.01; done`,
			j.file(scriptFile), j.queueName(), j.file(logFile), j.file(pidFile))
	}
	out, err := j.Run(ctx, command)
	if err != nil {
		return err
	}
	lines := strings.Split(strings.TrimSpace(out), "\n") // a site's wrapper may speak first
	j.ID, _, _ = strings.Cut(lines[len(lines)-1], ";")
	j.Submitted, j.Last = time.Now(), State{Phase: Queued}
	return nil
}
