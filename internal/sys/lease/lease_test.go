package lease

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeLease(t *testing.T, dir string, o owner) string {
	path := filepath.Join(dir, o.fileName(kindFolder))
	must(t, os.WriteFile(path, nil, 0o666))
	return path
}

func remoteOwner() owner {
	return owner{nonce: randomName(), machine: randomName(), pid: 4242, started: "1", host: "node7.example"}
}

func TestAtMostOneOfManySimultaneousJobsGetsIn(t *testing.T) {
	dir, winners := t.TempDir(), make(chan *Lease, 8)
	var wg sync.WaitGroup
	for range cap(winners) {
		wg.Go(func() {
			if l, err := new(Holder).acquire(dir, kindFolder, time.Hour); err == nil {
				winners <- l
			}
		})
	}
	wg.Wait()
	if len(winners) > 1 {
		t.Errorf("%d jobs hold the lease", len(winners))
	}
}

// The term in this test is an hour, so a lease that had to expire first would hang it.
func TestProvablyDeadOwnersLeaseIsTakenAtOnce(t *testing.T) {
	child := exec.Command("sleep", "3600")
	must(t, child.Start())
	defer func() { _ = child.Process.Kill() }()
	dir, o, reused := t.TempDir(), self(), self()
	o.pid, reused.started = child.Process.Pid, "1"
	var err error
	o.started, _, err = processStatus(o.pid)
	must(t, err)
	take := func(from owner) error {
		writeLease(t, dir, from)
		l, err := new(Holder).acquire(dir, kindFolder, time.Hour)
		if err != nil {
			return err
		}
		return l.Release()
	}
	if err := take(o); !errors.Is(err, ErrTaken) {
		t.Fatalf("a live process's lease gave %v", err)
	}
	must(t, child.Process.Kill())
	must(t, unix.Waitid(unix.P_PID, o.pid, &unix.Siginfo{}, unix.WEXITED|unix.WNOWAIT, nil))
	must(t, take(o)) // from a zombie
	_ = child.Wait()
	must(t, take(o))
	must(t, take(reused))
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%v are left", left)
	}
}

func TestRemoteLeaseHoldsWhileItIsRenewed(t *testing.T) {
	dir := t.TempDir()
	mine, err := new(Holder).acquire(t.TempDir(), kindFolder, 10*time.Millisecond)
	must(t, err)
	theirs := filepath.Join(dir, remoteOwner().fileName(kindFolder))
	must(t, os.Link(mine.Path, theirs)) // so that renewing one renews the other
	_, err = new(Holder).acquire(dir, kindFolder, 5*time.Second)
	if !errors.Is(err, ErrTaken) || !strings.Contains(err.Error(), "4242 on node7.example") {
		t.Fatalf("a lease that is being renewed gave %v", err)
	}

	must(t, mine.Release())
	l, err := new(Holder).acquire(dir, kindFolder, 100*time.Millisecond)
	must(t, err)
	must(t, l.Release())

	must(t, os.Chtimes(writeLease(t, dir, remoteOwner()), time.Time{}, time.Now().Add(-24*time.Hour)))
	l, err = new(Holder).acquire(dir, kindFolder, time.Hour)
	must(t, err)
	must(t, l.Release())
}

func TestOnlyADeadProcessLosesItsTemporaryFiles(t *testing.T) {
	dir, dead, remote := t.TempDir(), self(), remoteOwner()
	dead.started = "1"
	live, err := Scratch(dir)
	must(t, err)
	defer func() { must(t, live.Release()) }()
	for _, o := range []owner{dead, remote} {
		must(t, os.MkdirAll(filepath.Join(dir, o.fileName(kindScratch), "image.sgy"), 0o700))
	}
	wantLeft := func(want int) {
		t.Helper()
		if left, _ := os.ReadDir(dir); len(left) != want || live.Renew() != nil {
			t.Fatalf("%v are left, want %d with the live one", left, want)
		}
	}
	var h Holder
	h.RemoveAbandoned(dir)
	wantLeft(2)

	work := t.TempDir() // where the holder learns that the process on the other host is dead too
	writeLease(t, work, remote)
	l, err := h.acquire(work, kindFolder, 20*time.Millisecond)
	must(t, err)
	must(t, l.Release())
	h.RemoveAbandoned(dir)
	wantLeft(1)
}
