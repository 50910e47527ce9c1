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
	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/sys/disk"
	"rtm.example/rtm/internal/sys/lease"
	"rtm.example/rtm/internal/tool/launch/shell"
)

// FetchResults copies a finished job's results and log to where they would be had it run here.
// Earlier results there move to a backup once all the new ones have arrived, and log is told where.
func (j *Job) FetchResults(ctx context.Context, log func(string)) error {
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
	f := &fetching{job: j, outputs: atomicfile.NewBatch(atomicfile.Options{Backups: j.backups(log)})}
	defer f.close()
	for _, path := range j.Outputs {
		if err := f.add(ctx, filepath.Clean(path), access.Limit{}); err != nil {
			return err
		}
	}
	if _, err := access.Private().MakeFolder(j.Folder); err != nil {
		return err
	}
	if err := f.add(ctx, filepath.Join(j.Folder, logFile), access.Private()); err != nil { // it may quote the target's setup
		return err
	}
	return f.commit()
}

func (j *Job) backups(log func(string)) backup.Policy {
	if j.Backups == nil {
		return backup.Policy{Log: log}
	}
	return backup.Policy{Limited: true, Count: *j.Backups, Log: log}
}

// A fetching gathers a job's results in temporary folders here.
type fetching struct {
	job      *Job
	outputs  *atomicfile.Batch
	obsolete []string // files of an earlier stack or trace that no new file replaces
	leases   []*lease.Lease
}

// A listing is what one of a job's outputs is on the target: a file, a folder of files, or nothing.
type listing struct {
	folder  bool
	names   []string
	private bool // not everyone there may read them
}

func (j *Job) list(ctx context.Context, path string) (l listing, err error) {
	out, err := j.Run(ctx, shell.Line(`[ ! -e %[1]s ] || find -H %[1]s -maxdepth 1 -type f -printf '%%d %%m %%f\0'`, j.there(path)))
	for line := range strings.SplitSeq(out, "\x00") {
		field := strings.SplitN(line, " ", 3)
		if len(field) < 3 || strings.Contains(field[2], "/") || strings.HasPrefix(field[2], lease.HiddenPrefix) {
			continue
		}
		mode, _ := strconv.ParseUint(field[1], 8, 32)
		l.folder, l.names, l.private = field[0] == "1", append(l.names, field[2]), l.private || mode&0o004 == 0
	}
	if l.folder && slices.ContainsFunc(l.names, stack.Owns) {
		l.names = slices.DeleteFunc(l.names, func(name string) bool { return !stack.Owns(name) })
	}
	slices.Sort(l.names) // a stack's manifest comes first, and so is put in place last
	return l, err
}

// add copies one output from the target.
func (f *fetching) add(ctx context.Context, path string, readers access.Limit) error {
	l, err := f.job.list(ctx, path)
	if err != nil || len(l.names) == 0 {
		return err
	}
	if l.private { // the target's groups mean nothing here
		readers = access.Private()
	}
	dir := filepath.Dir(path)
	if l.folder {
		dir = path
		readers, err = f.prepareFolder(dir, l.names, readers.And(access.Of(f.job.Outputs[0])))
	} else {
		err = atomicfile.Check(path)
	}
	if err != nil {
		return err
	}
	scratch, err := f.outputs.Scratch(dir)
	if err != nil {
		return err
	}
	if err := f.reserve(path, l.folder); err != nil {
		return err
	}
	if err := f.job.Fetch(ctx, f.job.there(dir), scratch, l.names, "--copy-links"); err != nil {
		return err
	}
	for _, name := range l.names {
		place, temporary := filepath.Join(dir, name), filepath.Join(scratch, name)
		if err := errors.Join(backup.Sync(temporary), readers.Apply(temporary, place)); err != nil {
			return err
		}
		f.outputs.Adopt(place, temporary)
	}
	return nil
}

// prepareFolder makes the folder for the named files, lists the earlier ones for the backup, and returns who may read the new ones.
func (f *fetching) prepareFolder(dir string, names []string, readers access.Limit) (access.Limit, error) {
	var earlier []string
	if stack.Owns(names[0]) {
		if err := restart.CheckTarget(dir); err != nil {
			return readers, err
		}
		earlier, _ = stack.Folder{Dir: dir}.Names() // CheckTarget has read the folder
	} else if slices.Contains(names, trace.FileName(0)) {
		earlier = trace.Files(dir)
	}
	for _, name := range earlier {
		readers = readers.And(access.Of(filepath.Join(dir, name)))
		if !slices.Contains(names, name) {
			f.obsolete = append(f.obsolete, filepath.Join(dir, name))
		}
	}
	f.outputs.BackUp(dir, slices.Compact(slices.Sorted(slices.Values(slices.Concat(earlier, names)))))
	_, err := readers.MakeFolder(dir)
	return readers, err
}

// reserve refuses an output that a run on this machine is making. Any other failure shows when the output is written.
func (f *fetching) reserve(path string, folder bool) error {
	if folder {
		path = access.Resolve(path)
	}
	l, err := f.outputs.Leases.File(path)
	if errors.Is(err, lease.ErrTaken) {
		return err
	}
	f.leases = append(f.leases, l)
	return nil
}

func (f *fetching) commit() error {
	if len(f.obsolete) == 0 && f.outputs.Unchanged() { // they were fetched before
		return nil
	}
	if err := f.outputs.Commit(nil); err != nil {
		return err
	}
	for _, path := range f.obsolete { // or an earlier manifest could pass for the newest
		if err := disk.RemoveIfExists(disk.OS{}, path); err != nil {
			return err
		}
	}
	return nil
}

func (f *fetching) close() {
	f.outputs.Close()
	for _, l := range f.leases {
		_ = l.Release() // one that stays lapses with this process
	}
}
