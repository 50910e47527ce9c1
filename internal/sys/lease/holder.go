package lease

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Holder takes the leases of one job. It remembers the processes on other hosts that it has found
// dead, so that it waits for each of them only once. A nil Holder works too, but remembers nothing.
type Holder struct{ dead []owner }

// Folder takes the lease on a folder. If a job on another host holds it, Folder waits for up to
// half a minute to learn whether that job is alive.
func (h *Holder) Folder(dir string) (*Lease, error) {
	l, err := h.acquire(dir, kindFolder, leaseTerm)
	return l, explainTaken(err, dir, "folder")
}

// File is like [Holder.Folder] for a file. The file need not exist, but its folder must.
func (h *Holder) File(path string) (*Lease, error) {
	digest := sha256.Sum256([]byte(filepath.Base(path)))
	kind := fmt.Sprintf("%s%x", kindFile, digest[:8])
	l, err := h.acquire(filepath.Dir(path), kind, leaseTerm)
	if info, _ := os.Stat(path); info != nil && info.IsDir() {
		return l, explainTaken(err, path, "folder")
	}
	return l, explainTaken(err, path, "file")
}

// AllFiles takes the lease for a job that may replace any file in a folder. It fails if another job
// holds this lease, or the lease on one of the files. It does not make [Holder.File] fail, so the
// job can go on to take the leases of its own files.
func (h *Holder) AllFiles(dir string) (*Lease, error) {
	l, err := h.acquire(dir, kindFile, leaseTerm)
	return l, explainTaken(err, dir, "folder")
}

// Replacing waits until no other job is replacing files in a folder, and takes the lease to do so.
func (h *Holder) Replacing(dir string) (*Lease, error) {
	const (
		maxWait  = time.Hour
		maxPause = 200 * time.Millisecond
	)
	deadline := time.Now().Add(maxWait)
	for {
		l, err := h.acquire(dir, kindReplacing, leaseTerm)
		if !errors.Is(err, ErrTaken) || time.Now().After(deadline) {
			return l, explainTaken(err, dir, "folder")
		}
		// The pause is random, because two jobs that try at the same moment both give way.
		time.Sleep(rand.N(maxPause))
	}
}

// explainTaken adds the path and the remedy to [ErrTaken]. It returns any other error unchanged.
func explainTaken(err error, path, noun string) error {
	if errors.Is(err, ErrTaken) {
		return fmt.Errorf("%s is %w. Wait for that job to end, or name another %s", path, err, noun)
	}
	return err
}

// RemoveAbandoned removes the hidden leases and scratch folders that dead processes have left in
// dir. It does not wait, so it leaves those whose owners may still be alive.
func (h *Holder) RemoveAbandoned(dir string) {
	me := self()
	entries, _ := os.ReadDir(dir) // An unreadable folder is reported later, when it is used.
	for _, e := range entries {
		kind, other := parseName(e.Name())
		if !strings.HasPrefix(kind, HiddenPrefix) {
			continue
		}
		path := filepath.Join(dir, e.Name())
		state := h.livenessOf(other, me)
		if state == dead || state == unknown && certainlyExpired(path) {
			_ = os.RemoveAll(path) // Another user's files stay until that user's next run.
		}
	}
}

// livenessOf is [owner.liveness], helped by what this holder has already learnt.
func (h *Holder) livenessOf(other, me owner) liveness {
	state := other.liveness(me)
	if state == unknown && h != nil && slices.Contains(h.dead, other.process()) {
		return dead
	}
	return state
}

// acquire creates a lease in dir, and keeps it unless a live process holds a conflicting one.
func (h *Holder) acquire(dir, kind string, term time.Duration) (*Lease, error) {
	me := self()
	path := filepath.Join(dir, me.fileName(kind))
	if err := os.WriteFile(path, nil, 0o666); err != nil {
		return nil, err
	}
	l := keepRenewed(path, term)
	if err := h.clearConflicts(dir, kind, me, term); err != nil {
		_ = l.Release() // The first error is the one to report.
		return nil, err
	}
	return l, nil
}

// clearConflicts removes the other leases in dir whose kind begins with kind. It returns
// [ErrTaken] if the owner of one is alive.
func (h *Holder) clearConflicts(dir, kind string, me owner, term time.Duration) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, e := range entries {
		otherKind, other := parseName(e.Name())
		if !strings.HasPrefix(otherKind, kind) || other == me {
			continue
		}
		path := filepath.Join(dir, e.Name())
		state := h.livenessOf(other, me)
		if state == alive || state == unknown && awaitRenewal(path, term) {
			return fmt.Errorf("%w, process %d on %s", ErrTaken, other.pid, other.host)
		}
		err := os.Remove(path)
		if errors.Is(err, os.ErrNotExist) {
			continue // The owner released the lease, and may well be alive.
		}
		// In a sticky folder another user's expired lease cannot be removed, but it does no harm.
		if err != nil && !errors.Is(err, os.ErrPermission) {
			return err
		}
		if h != nil {
			h.dead = append(h.dead, other.process())
		}
	}
	return nil
}
