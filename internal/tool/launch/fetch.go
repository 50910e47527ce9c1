package launch

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/internal/run/restart"
	"rtm.example/rtm/internal/run/stem"
	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/sys/disk"
	"rtm.example/rtm/internal/sys/lease"
	"rtm.example/rtm/internal/tool/launch/shell"
)

// FetchResults copies a finished job's results and log to where they would be had it run on this
// machine. Earlier results move to a backup once all the new ones have arrived, and log receives a
// line about that backup.
func (j *Job) FetchResults(ctx context.Context, log func(string)) error {
	if err := j.Refresh(ctx); err != nil {
		return err
	}
	if j.Last.Phase != Done { // Any image on the target would be from an earlier run.
		return fmt.Errorf("%s has no results, since its state is %q; see `rtm jobs log %[1]s`",
			j.Name, j.Last.Phase)
	}
	if j.SSH == "" {
		return nil
	}
	// The image must exist. Any other output may be absent.
	if _, err := j.Run(ctx, shell.Words("ls", j.targetPath(j.Outputs[0]))); err != nil {
		return err
	}
	if err := stem.MakeWay(j.Outputs[0], j.Outputs, j.backupPolicy(log)); err != nil {
		return err
	}
	d := &download{job: j, outputs: atomicfile.NewBatch(atomicfile.Options{Backups: j.backupPolicy(log)})}
	defer d.close()
	for _, path := range j.Outputs {
		if err := d.add(ctx, filepath.Clean(path), access.Limit{}); err != nil {
			return err
		}
	}
	// The log is private, since it may quote the target's setup.
	if _, err := access.Private().MakeFolder(j.Folder); err != nil {
		return err
	}
	if err := d.add(ctx, filepath.Join(j.Folder, logFile), access.Private()); err != nil {
		return err
	}
	return d.commit()
}

func (j *Job) backupPolicy(log func(string)) backup.Policy {
	if j.Backups == nil {
		return backup.Policy{Log: log}
	}
	return backup.Policy{Limited: true, Count: *j.Backups, Log: log}
}

// A listing describes one of a job's outputs on the target, which is a file or a folder of files.
type listing struct {
	folder bool
	// names holds the names of the files. It is empty if the output does not exist.
	names []string
	// private is true if any of the files is not readable by everyone on the target.
	private bool
}

// list describes the output that has this local path.
func (j *Job) list(ctx context.Context, path string) (l listing, err error) {
	// For each file, find prints its depth below the path, its octal mode and its name.
	const command = `[ ! -e %[1]s ] || find -H %[1]s -maxdepth 1 -type f -printf '%%d %%m %%f\0'`
	out, err := j.Run(ctx, shell.Line(command, j.targetPath(path)))
	if err != nil {
		return l, err
	}
	for entry := range strings.SplitSeq(out, "\x00") {
		fields := strings.SplitN(entry, " ", 3)
		if len(fields) < 3 {
			continue
		}
		depth, name := fields[0], fields[2]
		if strings.Contains(name, "/") || strings.HasPrefix(name, lease.HiddenPrefix) {
			continue
		}
		l.folder = depth == "1"
		l.names = append(l.names, name)
		mode, _ := strconv.ParseUint(fields[1], 8, 32) // A mode that cannot be read counts as private.
		if mode&0o004 == 0 {
			l.private = true
		}
	}
	if l.folder && slices.ContainsFunc(l.names, stack.Owns) {
		l.names = slices.DeleteFunc(l.names, func(name string) bool { return !stack.Owns(name) })
	}
	slices.Sort(l.names) // A stack's manifest then comes first, and so is put in place last.
	return l, nil
}

// A download collects a job's results in temporary folders, and then puts them in place together.
type download struct {
	job     *Job
	outputs *atomicfile.Batch
	// obsolete lists the files of an earlier stack or trace that no new file replaces.
	obsolete []string
	leases   []*lease.Lease
}

// add copies one output from the target, if it exists there. At most the given readers may read it.
func (d *download) add(ctx context.Context, path string, readers access.Limit) error {
	l, err := d.job.list(ctx, path)
	if err != nil || len(l.names) == 0 {
		return err
	}
	if l.private { // The target's groups mean nothing on this machine.
		readers = access.Private()
	}
	dir := filepath.Dir(path)
	if l.folder {
		dir = path
		readers, err = d.prepareFolder(dir, l.names, readers.And(access.Of(d.job.Outputs[0])))
	} else {
		err = atomicfile.Check(path)
	}
	if err != nil {
		return err
	}
	scratch, err := d.outputs.Scratch(dir)
	if err != nil {
		return err
	}
	if err := d.reserve(path, l.folder); err != nil {
		return err
	}
	if err := d.job.Fetch(ctx, d.job.targetPath(dir), scratch, l.names, "--copy-links"); err != nil {
		return err
	}
	for _, name := range l.names {
		final := filepath.Join(dir, name)
		temporary := filepath.Join(scratch, name)
		if err := errors.Join(backup.Sync(temporary), readers.Apply(temporary, final)); err != nil {
			return err
		}
		d.outputs.Adopt(final, temporary)
	}
	return nil
}

// prepareFolder makes the folder for the named files, and arranges a backup of the stack or trace
// that it holds now. It returns the readers, narrowed to those who may read the earlier files.
func (d *download) prepareFolder(dir string, names []string, readers access.Limit) (access.Limit, error) {
	var earlier []string
	switch {
	case stack.Owns(names[0]):
		if err := restart.CheckTarget(dir); err != nil {
			return readers, err
		}
		earlier, _ = stack.Folder{Dir: dir}.Names() // CheckTarget has just read the folder.
	case slices.Contains(names, trace.FileName(0)):
		earlier = trace.Files(dir)
	}
	for _, name := range earlier {
		path := filepath.Join(dir, name)
		readers = readers.And(access.Of(path))
		if !slices.Contains(names, name) {
			d.obsolete = append(d.obsolete, path)
		}
	}
	all := slices.Concat(earlier, names)
	slices.Sort(all)
	d.outputs.BackUp(dir, slices.Compact(all))
	_, err := readers.MakeFolder(dir)
	return readers, err
}

// reserve takes a lease on an output, and refuses one that a run on this machine is writing. It
// ignores any other failure, which shows again when the output is written.
func (d *download) reserve(path string, folder bool) error {
	if folder {
		path = access.Resolve(path)
	}
	l, err := d.outputs.Leases.File(path)
	if errors.Is(err, lease.ErrTaken) {
		return err
	}
	d.leases = append(d.leases, l)
	return nil
}

// commit puts the new files in place, unless they were fetched before.
func (d *download) commit() error {
	if len(d.obsolete) == 0 && d.outputs.Unchanged() {
		return nil
	}
	if err := d.outputs.Commit(nil); err != nil {
		return err
	}
	// An earlier stack's manifest that stayed could be taken for the newest one.
	for _, path := range d.obsolete {
		if err := disk.RemoveIfExists(disk.OS{}, path); err != nil {
			return err
		}
	}
	return nil
}

func (d *download) close() {
	d.outputs.Close()
	for _, l := range d.leases {
		_ = l.Release() // A lease that is not released ends with the process.
	}
}
