package launch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/bounded"
)

// recordVersion covers a job's record and the files in its folder. Version 1 differs only in that it has no backups.
const recordVersion = 2

// Records is a folder that holds each job's latest submission, as NAME.json.
type Records string

// UserRecords returns rtm/jobs in $XDG_STATE_HOME, by default ~/.local/state.
func UserRecords() (Records, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if state == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w; set XDG_STATE_HOME to a folder for the list of jobs", err)
		}
		state = filepath.Join(home, ".local", "state")
	}
	return Records(filepath.Join(state, "rtm", "jobs")), nil
}

func (r Records) path(name string) string { return filepath.Join(string(r), name+".json") }

// Save stores a job, unless it has been submitted again since.
func (r Records) Save(j *Job) error {
	if other, err := r.read(j.Name); err == nil && other.Submitted.After(j.Submitted) {
		return nil
	}
	// A record repeats the ssh host and options of targets.toml.
	return atomicfile.WriteWithin(access.Private(), r.path(j.Name), func(w io.Writer) error { return json.NewEncoder(w).Encode(j) })
}

// Forget removes a job's record, and nothing on its target.
func (r Records) Forget(j *Job) error { return os.Remove(r.path(j.Name)) }

func (r Records) read(name string) (*Job, error) {
	const largestRecord = 1 << 20 // bytes
	text, err := bounded.ReadFile(r.path(name), largestRecord)
	if errors.Is(err, bounded.ErrTooLarge) {
		return nil, fmt.Errorf("%w, so it is not a job's record; delete it", err)
	}
	if err != nil {
		return nil, err
	}
	j := new(Job)
	switch err = json.Unmarshal(text, j); {
	case j.Version > recordVersion:
		return nil, fmt.Errorf("%s has version %d, but this rtm reads version %d; use a newer rtm", r.path(name), j.Version, recordVersion)
	case err != nil || j.Version < 1 || j.Name != name || len(j.Outputs) == 0:
		return nil, fmt.Errorf("%s is not a job's record; delete it", r.path(name))
	}
	return j, nil
}

// List returns the jobs that it can read, oldest first, and an error for those that it cannot.
func (r Records) List() (jobs []*Job, err error) {
	entries, err := os.ReadDir(string(r))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			j, failure := r.read(name)
			if err = errors.Join(err, failure); failure == nil {
				jobs = append(jobs, j)
			}
		}
	}
	slices.SortFunc(jobs, func(a, b *Job) int { return a.Submitted.Compare(b.Submitted) })
	return jobs, err
}

// Find returns the one job that has this ID, or whose name begins so.
func (r Records) Find(name string) (*Job, error) {
	jobs, err := r.List()
	switch jobs = slices.DeleteFunc(jobs, func(j *Job) bool { return j.ID != name && !strings.HasPrefix(j.Name, name) }); len(jobs) {
	case 0:
		return nil, cmp.Or(err, fmt.Errorf("there is no job %q; `rtm jobs` lists them", name))
	case 1:
		return jobs[0], nil
	}
	return nil, fmt.Errorf("%q fits %d jobs, such as %s and %s; give the whole name", name, len(jobs), jobs[0].Name, jobs[1].Name)
}

// lock keeps a second submission of a job out while the first is staged, until the file is closed.
// Where the file system has no locks, the work folder's lease still stops the second job as it starts.
func (r Records) lock(name string) (*os.File, error) {
	if err := os.MkdirAll(string(r), 0o700); err != nil {
		return nil, fmt.Errorf("cannot keep the list of jobs: %w; set XDG_STATE_HOME to a folder that can be written", err)
	}
	f, err := os.Create(filepath.Join(string(r), name+".lock"))
	if err != nil {
		return nil, err
	}
	if errors.Is(unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		return nil, errors.Join(fmt.Errorf("%s is already being submitted by another command; wait for that one", name), f.Close())
	}
	return f, nil
}
