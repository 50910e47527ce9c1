package restart

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"rtm.example/rtm/internal/disk"
)

const (
	leaseTerm = 30 * time.Second // a lease not renewed for this long has lapsed
	renewals  = 10               // in each term
	clockSkew = 10 * time.Minute // the most that two hosts' clocks are taken to differ
)

var errTaken = errors.New("in use by another job")

// A lease is an empty file that is named after its owner, who keeps touching it.
// A job makes its own and only then looks for others, so of two that start
// together at least one sees the other. This needs no lock from the file system.
type lease struct {
	path string
	stop context.CancelFunc
}

// acquire takes the lease on dir, and renews it until it is released.
func acquire(dir string, term time.Duration) (*lease, error) {
	me := self()
	ctx, stop := context.WithCancel(context.Background())
	l := &lease{filepath.Join(dir, me.fileName()), stop}
	go l.keep(ctx, term/renewals)
	err := os.WriteFile(l.path, nil, 0o666)
	if err == nil {
		err = l.evictOthers(me, term)
	}
	if err != nil {
		_ = l.release() // the first error says more
		return nil, err
	}
	return l, nil
}

func (l *lease) evictOthers(me owner, term time.Duration) error {
	dir := filepath.Dir(l.path)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, e := range entries {
		other, ok := parseOwner(e.Name())
		if !ok || other == me {
			continue
		}
		path := filepath.Join(dir, e.Name())
		alive, certain := other.alive(me)
		if alive || !certain && renewed(path, term) {
			return fmt.Errorf("%s is %w, process %d on %s. Wait for that job to end, or name another folder", dir, errTaken, other.pid, other.host)
		}
		if err := disk.Discard(disk.OS{}, path); err != nil {
			return err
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
	f, err := os.Open(path)
	if err != nil {
		return time.Time{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

func (l *lease) keep(ctx context.Context, every time.Duration) {
	for tick := time.Tick(every); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			_ = l.renew() // a lasting failure is reported by the next commit
		}
	}
}

// renew extends the lease, or fails if it was taken away.
func (l *lease) renew() error {
	now := time.Now()
	if err := os.Chtimes(l.path, now, now); err != nil {
		return fmt.Errorf("the lease on %s is lost (%w): another job has taken the folder, or it was deleted", filepath.Dir(l.path), err)
	}
	return nil
}

func (l *lease) release() error {
	l.stop()
	return disk.Discard(disk.OS{}, l.path)
}
