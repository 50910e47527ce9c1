package launch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/tool/launch/shell"
)

// stageRemotely copies all that the job needs to a target that is reached over ssh.
func (d *Draft) stageRemotely(ctx context.Context) error {
	j := d.Job
	if err := d.sendInputs(ctx); err != nil {
		return err
	}
	if d.executable != "" {
		if _, err := j.Run(ctx, shell.Words(j.targetPath(d.executable), "version")); err != nil {
			return fmt.Errorf("%w. Install an rtm that runs there, and name it in %s.binary", err, j.Target)
		}
	}
	if err := d.sendJobFolder(ctx); err != nil {
		return err
	}
	if !d.request.DiscardState {
		return nil
	}
	return d.discardRemoteState(ctx)
}

// sendInputs copies each input to its own path below the target's folder, so that jobs share the
// copies. If not everyone may read a file here, only the user may read its copy, since the target
// has other groups.
func (d *Draft) sendInputs(ctx context.Context) error {
	inputs := d.paths.inputFiles()
	if d.executable != "" {
		inputs = append(inputs, d.executable)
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

// sendJobFolder builds the job's folder in a temporary place, and copies it to the target.
func (d *Draft) sendJobFolder(ctx context.Context) error {
	folder, err := os.MkdirTemp("", "rtm-job")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	text, err := os.ReadFile(d.config.File)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(folder, configFile), text, 0o600); err != nil {
		return err
	}
	if err := d.writeScript(folder, backup.Policy{}); err != nil {
		return err
	}
	if err := d.linkShots(filepath.Join(folder, shotsDir)); err != nil {
		return err
	}
	names := []string{scriptFile, configFile, shotsDir}
	return d.Job.Send(ctx, folder, d.Job.file(""), names, "--links", "--delete", "--ignore-times", "--perms")
}

// linkShots makes a folder with a numbered link to the copy of each file of shots. The job reads its
// shots through these links. On the target, the patterns of data.files would also match old copies
// of files that have since been removed from this machine.
func (d *Draft) linkShots(folder string) error {
	if err := os.Mkdir(folder, 0o777); err != nil {
		return err
	}
	for i, path := range d.paths.shots {
		link := filepath.Join(folder, fmt.Sprintf("%07d-%s", i+1, filepath.Base(path)))
		if err := os.Symlink(d.Job.targetPath(path), link); err != nil {
			return err
		}
	}
	return nil
}

// discardRemoteState moves the saved shots on the target to the next numbered backup of the work
// folder. That backup has no index, so it is never pruned. If output.backups is 0, the shots are
// removed instead.
func (d *Draft) discardRemoteState(ctx context.Context) error {
	// Each action prints something, so no output means that there were no saved shots.
	const findSaves = `shopt -s nullglob; set -- %[1]s/rtm-manifest.* %[1]s/rtm-tiles.*
[ $# -gt 0 ] || exit 0
`
	const remove = `rm -f "$@" && printf removed`
	const moveToBackup = `n=1
for old in %[1]s.backup-*; do k=${old##*-}; if [[ $k =~ ^[1-9][0-9]*$ && $k -ge $n ]]; then n=$((k + 1)); fi; done
to=%[1]s.backup-$n
mkdir -m 700 "$to" && mkdir -p "$to"/%[2]s && mv "$@" "$to"/%[2]s/ && printf %%s "$to"`

	j := d.Job
	work := filepath.Clean(j.targetPath(d.config.Output.WorkPath()))
	backups := j.backupPolicy(d.request.Log)
	action := shell.Line(moveToBackup, work, filepath.Base(work))
	if backups.KeepsNone() {
		action = remove
	}
	out, err := j.Run(ctx, shell.Line(findSaves, work)+action)
	if err != nil || out == "" || backups.Log == nil {
		return err
	}
	if backups.KeepsNone() {
		backups.Log(fmt.Sprintf("removed the saved shots from %s:%s, since output.backups is 0", j.SSH, work))
	} else {
		backups.Log(fmt.Sprintf("moved the earlier %s to %s:%s", filepath.Base(work), j.SSH, out))
	}
	return nil
}
