package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/run/restart"
	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/sys/lease"
	"rtm.example/rtm/internal/tool/launch/shell"
	"rtm.example/rtm/internal/tool/launch/target"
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

// installHere writes the script. Claiming the work folder and the outputs for a moment finds a run that was started by hand.
func (d *Draft) installHere(context.Context) error {
	options := engine.Claiming(plan.Migrate, d.config, d.request.DiscardState, d.request.Log)
	options.Readers, options.Leases = d.readers, new(lease.Holder)
	work, err := restart.Claim(d.config.Output.WorkPath(), d.plan.Manifest, options)
	if err != nil {
		return err
	}
	if err := work.Release(); err != nil {
		return err
	}
	folder, readers := d.Job.Folder, d.readers
	if d.privateLog() {
		readers = access.Private()
	}
	if _, err := readers.MakeFolder(folder); err != nil {
		return err
	}
	if err := readers.Apply(folder, folder); err != nil { // an earlier submission may have made it
		return err
	}
	return d.writeScript(folder, options.Backups)
}

// writeScript writes the script, for the user alone, since it repeats what targets.toml says.
// An earlier one that differs may have been edited, so it moves to a backup.
func (d *Draft) writeScript(folder string, backups backup.Policy) error {
	path := filepath.Join(folder, scriptFile)
	script := atomicfile.NewBatch(atomicfile.Options{Backups: backups, Sources: access.Private()})
	defer script.Close()
	err := script.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, d.Script)
		return err
	})
	if err != nil {
		return err
	}
	if err := access.Private().Apply(path, path); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if !script.Unchanged() {
		if err := script.Commit(nil); err != nil {
			return err
		}
	}
	return os.Chmod(path, 0o700)
}

// installThere copies the inputs to their own paths below the target's folder, so that jobs share them.
func (d *Draft) installThere(ctx context.Context) error {
	j := d.Job
	if err := d.sendInputs(ctx); err != nil {
		return err
	}
	if d.self != "" {
		if _, err := j.Run(ctx, shell.Words(j.there(d.self), "version")); err != nil {
			return fmt.Errorf("%w. Install an rtm that runs there, and name it in %s.binary", err, j.Target)
		}
	}
	if err := d.sendFolder(ctx); err != nil {
		return err
	}
	if !d.request.DiscardState {
		return nil
	}
	return d.discardThere(ctx)
}

// sendInputs makes the copy of a file that not everyone may read here readable by the user alone, since groups differ there.
func (d *Draft) sendInputs(ctx context.Context) error {
	inputs := d.paths.read()
	if d.self != "" {
		inputs = append(inputs, d.self)
	}
	var public, private []string
	for _, path := range inputs {
		if access.OfSources(path).Public() {
			public = append(public, filepath.Clean(path))
		} else {
			private = append(private, filepath.Clean(path))
		}
	}
	if len(public) > 0 {
		if err := d.Job.Send(ctx, "", d.Job.Root, public, "--copy-links", "--executability"); err != nil {
			return err
		}
	}
	if len(private) == 0 {
		return nil
	}
	return d.Job.Send(ctx, "", d.Job.Root, private, "--copy-links", "--no-implied-dirs", "--perms", "--chmod=go=")
}

// discardThere moves the saved shots on the target to the next numbered backup of the work folder.
// That backup has no index, so it is never pruned. With output.backups = 0 the shots are removed.
func (d *Draft) discardThere(ctx context.Context) error {
	j := d.Job
	work := filepath.Clean(j.there(d.config.Output.WorkPath()))
	backups := j.backups(d.request.Log)
	lines := shell.Line("shopt -s nullglob; set -- %[1]s/rtm-manifest.* %[1]s/rtm-tiles.*\n", work)
	if backups.KeepsNone() {
		out, err := j.Run(ctx, lines+`[ $# -gt 0 ] || exit 0; rm -f "$@" && printf removed`)
		if err == nil && out != "" && backups.Log != nil {
			backups.Log(fmt.Sprintf("removed the saved shots from %s:%s, since output.backups is 0", j.SSH, work))
		}
		return err
	}
	out, err := j.Run(ctx, lines+shell.Line(`[ $# -gt 0 ] || exit 0
n=1; for old in %[1]s.backup-*; do k=${old##*-}; if [[ $k =~ ^[1-9][0-9]*$ && $k -ge $n ]]; then n=$((k + 1)); fi; done
to=%[1]s.backup-$n
mkdir -m 700 "$to" && mkdir -p "$to"/%[2]s && mv "$@" "$to"/%[2]s/ && printf %%s "$to"`, work, filepath.Base(work)))
	if err == nil && out != "" && backups.Log != nil {
		backups.Log(fmt.Sprintf("moved the earlier %s to %s:%s", filepath.Base(work), j.SSH, out))
	}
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
	err = errors.Join(err, os.WriteFile(filepath.Join(folder, configFile), text, 0o600), d.writeScript(folder, backup.Policy{}), os.Mkdir(filepath.Join(folder, shotsDir), 0o777))
	for i := 0; i < len(d.paths.shots) && err == nil; i++ {
		shot := d.paths.shots[i]
		err = os.Symlink(d.Job.there(shot), filepath.Join(folder, shotsDir, fmt.Sprintf("%07d-%s", i+1, filepath.Base(shot))))
	}
	if err != nil {
		return err
	}
	return d.Job.Send(ctx, folder, d.Job.file(""), []string{scriptFile, configFile, shotsDir}, "--links", "--delete", "--ignore-times", "--perms")
}

// start clears away the last submission's files, adds its log to log.old, and hands the script over.
func (j *Job) start(ctx context.Context) error {
	_, err := j.Run(ctx, shell.Line(`cd %s && rm -f %s %s %s &&
{ [ ! -e %[5]s ] || { (umask 077; cat %[5]s >>%[5]s.old) && rm %[5]s; }; }`, j.file(""), statusFile, cancelFile, pidFile, logFile))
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
