// Package lease keeps two jobs from using the same file or folder, even on different hosts.
//
// A lease is an empty file whose name gives its kind and its owner. The owner renews it by
// updating its modification time, so the lease of a job that was killed expires. A job creates its
// own lease first, and only then looks for others. Of two jobs that start together, at least one
// therefore sees the other. This needs no locks, which many shared file systems lack.
package lease

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const (
	// leaseTerm is the time after which a lease expires if it is not renewed.
	leaseTerm = 30 * time.Second
	// renewalsPerTerm is how often the owner renews a lease within that time.
	renewalsPerTerm = 10
	// maxClockSkew is the most by which the clocks of two hosts are assumed to differ.
	maxClockSkew = 10 * time.Minute
)

// HiddenPrefix begins the name of every lease that lies among a user's files.
const HiddenPrefix = ".rtm-"

// The kinds of lease. A kind begins the name of the lease's file.
const (
	kindFolder = "rtm-lease"
	// kindFile is followed by a digest of the file's name. Alone, it stands for all the files.
	kindFile      = HiddenPrefix + "writing-"
	kindReplacing = HiddenPrefix + "replacing"
	kindScratch   = HiddenPrefix + "partial"
)

// ErrTaken reports that another job holds the lease.
var ErrTaken = errors.New("in use by another job")

// A Lease is renewed in the background until it is released.
type Lease struct {
	// Path names the lease's file, or the folder that [Scratch] made.
	Path         string
	stopRenewing context.CancelFunc
}

// Scratch makes a hidden folder in dir for this process's temporary files. No other user can enter
// it. The folder is a lease too: releasing it removes the files, and so does
// [Holder.RemoveAbandoned] if this process is killed.
func Scratch(dir string) (*Lease, error) {
	path := filepath.Join(dir, self().fileName(kindScratch))
	if err := os.Mkdir(path, 0o700); err != nil {
		return nil, err
	}
	return keepRenewed(path, leaseTerm), nil
}

// keepRenewed renews the lease at path until it is released.
func keepRenewed(path string, term time.Duration) *Lease {
	ctx, stop := context.WithCancel(context.Background())
	l := &Lease{Path: path, stopRenewing: stop}
	go func() {
		tick := time.Tick(term / renewalsPerTerm)
		for {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				_ = l.Renew() // The owner learns of a lasting failure when it next calls Renew.
			}
		}
	}()
	return l
}

// Renew extends the lease, or fails if it was taken away. Call it before changing the files that
// the lease protects, since a job that was suspended may have lost it.
func (l *Lease) Renew() error {
	now := time.Now()
	if err := os.Chtimes(l.Path, now, now); err != nil {
		return fmt.Errorf("the lease on %s is lost (%w): "+
			"another job has taken the folder, or it was deleted", filepath.Dir(l.Path), err)
	}
	return nil
}

// Release gives the lease up. It may be called more than once, and on nil.
func (l *Lease) Release() error {
	if l == nil {
		return nil
	}
	l.stopRenewing()
	return os.RemoveAll(l.Path)
}

// awaitRenewal waits for up to one term, and reports whether the lease at path was renewed in that
// time. Watching for a change works even if the owner's clock is wrong. A lease that exists but
// cannot be examined counts as renewed.
func awaitRenewal(path string, term time.Duration) bool {
	first, err := lastRenewal(path)
	if err != nil {
		return !errors.Is(err, os.ErrNotExist)
	}
	if time.Since(first) > term+maxClockSkew {
		return false
	}
	deadline := time.Now().Add(term)
	for time.Now().Before(deadline) {
		time.Sleep(term / renewalsPerTerm / 4)
		latest, err := lastRenewal(path)
		if err != nil {
			return !errors.Is(err, os.ErrNotExist)
		}
		if !latest.Equal(first) {
			return true
		}
	}
	return false
}

// certainlyExpired reports whether a lease is too old for any difference of clocks to explain.
func certainlyExpired(path string) bool {
	last, err := lastRenewal(path)
	return err == nil && time.Since(last) > leaseTerm+maxClockSkew
}

// lastRenewal returns the modification time of a lease.
func lastRenewal(path string) (time.Time, error) {
	// Opening the file makes NFS ask the server, whereas a plain stat may use a cached time.
	// Another user's lease may be unreadable, so a failure to open it is no error.
	if f, err := os.Open(path); err == nil {
		defer f.Close()
	}
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}
