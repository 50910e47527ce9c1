// Package lease tells which process is using a file or folder, on any host, and whether it is still alive.
//
// A lease is an empty file that is named after its kind and its owner, who keeps touching it.
// A job makes its own and only then looks for others, so of two that start
// together at least one sees the other. This needs no lock from the file system.
package lease

import (
	"context"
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

const (
	leaseTerm = 30 * time.Second // a lease not renewed for this long has lapsed
	renewals  = 10               // in each term
	clockSkew = 10 * time.Minute // the most that two hosts' clocks are taken to differ
)

// HiddenPrefix begins the name of every lease that lies among a user's files.
const HiddenPrefix = ".rtm-"

// The kinds of lease.
const (
	kindFolder    = "rtm-lease"
	kindFile      = HiddenPrefix + "writing-" // and a digest of the file's name, or nothing for all the files
	kindReplacing = HiddenPrefix + "replacing"
	kindScratch   = HiddenPrefix + "partial"
)

// ErrTaken marks a lease that another job holds.
var ErrTaken = errors.New("in use by another job")

// A Lease is held until it is released.
type Lease struct {
	Path string
	stop context.CancelFunc
}

// A Holder takes the leases of one job. It remembers the processes on other hosts that it has
// found dead, so that it waits for each only once. A nil Holder works too, and remembers nothing.
type Holder struct{ lapsed []owner }

// Folder takes the lease on a folder. If a job on another host holds it, Folder
// watches for up to half a minute to learn whether that job is alive.
func (h *Holder) Folder(dir string) (*Lease, error) {
	l, err := h.acquire(dir, kindFolder, leaseTerm)
	return l, explain(err, dir, "folder")
}

// File is like [Holder.Folder] for a file, which need not exist. Its folder must.
func (h *Holder) File(path string) (*Lease, error) {
	digest := sha256.Sum256([]byte(filepath.Base(path)))
	l, err := h.acquire(filepath.Dir(path), fmt.Sprintf("%s%x", kindFile, digest[:8]), leaseTerm)
	if info, _ := os.Stat(path); info != nil && info.IsDir() {
		return l, explain(err, path, "folder")
	}
	return l, explain(err, path, "file")
}

// AllFiles is for a job that will replace any file in a folder. It fails if another job holds this lease,
// or that on one of the files. It does not keep [Holder.File] from succeeding, so the job can go on to take those.
func (h *Holder) AllFiles(dir string) (*Lease, error) {
	l, err := h.acquire(dir, kindFile, leaseTerm)
	return l, explain(err, dir, "folder")
}

// Replacing waits until no other job is replacing files in a folder, and takes the lease to do so.
func (h *Holder) Replacing(dir string) (*Lease, error) {
	const patience, longestPause = time.Hour, 200 * time.Millisecond
	deadline := time.Now().Add(patience)
	for {
		l, err := h.acquire(dir, kindReplacing, leaseTerm)
		if !errors.Is(err, ErrTaken) || time.Now().After(deadline) {
			return l, explain(err, dir, "folder")
		}
		time.Sleep(rand.N(longestPause)) // at random, since two that start together both give way
	}
}

func explain(err error, path, noun string) error {
	if errors.Is(err, ErrTaken) {
		return fmt.Errorf("%s is %w. Wait for that job to end, or name another %s", path, err, noun)
	}
	return err
}

// Scratch makes a hidden folder in dir for this process's temporary files, which no other user can enter.
// It is a lease too: releasing it removes the files, and so does [Holder.RemoveAbandoned] after a kill.
func Scratch(dir string) (*Lease, error) {
	path := filepath.Join(dir, self().fileName(kindScratch))
	if err := os.Mkdir(path, 0o700); err != nil {
		return nil, err
	}
	return hold(path, leaseTerm), nil
}

// RemoveAbandoned removes the hidden leases and scratch folders that dead processes have left in dir. It does not wait.
func (h *Holder) RemoveAbandoned(dir string) {
	me := self()
	entries, _ := os.ReadDir(dir) // a folder that cannot be read is explained when it is used
	for _, e := range entries {
		kind, other := parseName(e.Name())
		if !strings.HasPrefix(kind, HiddenPrefix) {
			continue
		}
		path := filepath.Join(dir, e.Name())
		alive, certain := other.alive(me)
		if !alive && (certain || h.foundDead(other) || longSilent(path)) {
			_ = os.RemoveAll(path) // another user's must wait for that user's next run
		}
	}
}

func longSilent(path string) bool {
	last, err := touched(path)
	return err == nil && time.Since(last) > leaseTerm+clockSkew
}

func (h *Holder) foundDead(o owner) bool { return h != nil && slices.Contains(h.lapsed, o.process()) }

func (h *Holder) acquire(dir, kind string, term time.Duration) (*Lease, error) {
	me := self()
	path := filepath.Join(dir, me.fileName(kind))
	if err := os.WriteFile(path, nil, 0o666); err != nil {
		return nil, err
	}
	l := hold(path, term)
	if err := h.evictOthers(dir, kind, me, term); err != nil {
		_ = l.Release() // the first error says more
		return nil, err
	}
	return l, nil
}

func (h *Holder) evictOthers(dir, kind string, me owner, term time.Duration) error {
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
		alive, certain := other.alive(me)
		if alive || !certain && !h.foundDead(other) && renewed(path, term) {
			return fmt.Errorf("%w, process %d on %s", ErrTaken, other.pid, other.host)
		}
		err := os.Remove(path)
		if errors.Is(err, os.ErrNotExist) { // its owner gave it up, and may well be alive
			continue
		}
		if err != nil && !errors.Is(err, os.ErrPermission) { // a sticky folder keeps another user's
			return err
		}
		if h != nil {
			h.lapsed = append(h.lapsed, other.process())
		}
	}
	return nil
}

// renewed reports whether a lease is touched within one term from now.
// Watching for a change does not depend on the owner's clock.
func renewed(path string, term time.Duration) bool {
	first, err := touched(path)
	if err == nil && time.Since(first) > term+clockSkew {
		return false
	}
	for deadline := time.Now().Add(term); err == nil && time.Now().Before(deadline); {
		time.Sleep(term / renewals / 4)
		var last time.Time
		if last, err = touched(path); err == nil && !last.Equal(first) {
			return true
		}
	}
	return err != nil && !errors.Is(err, os.ErrNotExist)
}

// touched opens the file because that makes NFS ask the server, as a plain stat does not.
func touched(path string) (time.Time, error) {
	if f, err := os.Open(path); err == nil { // another user's may be closed to this one
		defer f.Close()
	}
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

// hold renews the lease at path until it is released.
func hold(path string, term time.Duration) *Lease {
	ctx, stop := context.WithCancel(context.Background())
	l := &Lease{path, stop}
	go func() {
		tick := time.Tick(term / renewals)
		for {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				_ = l.Renew() // the holder learns of a lasting failure from its own next call
			}
		}
	}()
	return l
}

// Renew extends the lease, or fails if it was taken away.
func (l *Lease) Renew() error {
	now := time.Now()
	if err := os.Chtimes(l.Path, now, now); err != nil {
		return fmt.Errorf("the lease on %s is lost (%w): another job has taken the folder, or it was deleted", filepath.Dir(l.Path), err)
	}
	return nil
}

// Release gives the lease up. It may be called again, and on nil.
func (l *Lease) Release() error {
	if l == nil {
		return nil
	}
	l.stop()
	return os.RemoveAll(l.Path)
}
