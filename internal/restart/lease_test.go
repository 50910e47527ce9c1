package restart

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"rtm.example/rtm/internal/stack"
)

func plant(t *testing.T, dir string, o owner) string {
	path := filepath.Join(dir, o.fileName())
	must(t, os.WriteFile(path, nil, 0o666))
	return path
}

func elsewhere() owner {
	return owner{claim: stack.NewName(), machine: stack.NewName(), pid: 4242, started: "1", host: "node7.example"}
}

func TestSecondJobIsKeptOutEvenWhenItDiscards(t *testing.T) {
	dir := t.TempDir()
	w := claim(t, dir)
	must(t, save(w, 1))
	_, err := Claim(dir, wanted("12"), true)
	mustSay(t, err, "in use", strconv.Itoa(os.Getpid()))
	must(t, save(w, 10))
	must(t, w.Release())
	claim(t, dir)
	expectSum(t, dir, 11)
}

func TestAtMostOneOfManySimultaneousJobsGetsIn(t *testing.T) {
	dir, winners := t.TempDir(), make(chan *lease, 8)
	var wg sync.WaitGroup
	for range cap(winners) {
		wg.Go(func() {
			if l, err := acquire(dir, time.Hour); err == nil {
				winners <- l
			}
		})
	}
	if wg.Wait(); len(winners) > 1 {
		t.Errorf("%d jobs hold the lease", len(winners))
	}
}

// The term in this test is an hour, so a lease that had to lapse first would hang it.
func TestProvablyDeadOwnersLeaseIsTakenAtOnce(t *testing.T) {
	child := exec.Command("sleep", "3600")
	must(t, child.Start())
	defer func() { _ = child.Process.Kill() }()
	dir, o, reused := t.TempDir(), self(), self()
	o.pid, reused.started = child.Process.Pid, "1"
	var err error
	o.started, _, err = status(o.pid)
	must(t, err)
	take := func(from owner) error {
		plant(t, dir, from)
		l, err := acquire(dir, time.Hour)
		if err != nil {
			return err
		}
		return l.release()
	}
	if err := take(o); !errors.Is(err, errTaken) {
		t.Fatalf("a live process's lease gave %v", err)
	}
	must(t, child.Process.Kill())
	must(t, unix.Waitid(unix.P_PID, o.pid, &unix.Siginfo{}, unix.WEXITED|unix.WNOWAIT, nil))
	must(t, take(o)) // from a zombie
	_ = child.Wait()
	must(t, take(o))
	must(t, take(reused))
	if left := listing(dir); left != nil {
		t.Errorf("%v are left", left)
	}
}

func TestRemoteLeaseHoldsWhileItIsRenewed(t *testing.T) {
	dir := t.TempDir()
	mine, err := acquire(t.TempDir(), 10*time.Millisecond)
	must(t, err)
	theirs := filepath.Join(dir, elsewhere().fileName())
	must(t, os.Link(mine.path, theirs)) // so that renewing one renews the other
	_, err = acquire(dir, 5*time.Second)
	mustSay(t, err, "in use", "4242 on node7.example")

	must(t, mine.release())
	l, err := acquire(dir, 100*time.Millisecond)
	must(t, err)
	must(t, l.release())

	must(t, os.Chtimes(plant(t, dir, elsewhere()), time.Time{}, time.Now().Add(-24*time.Hour)))
	l, err = acquire(dir, time.Hour)
	must(t, err)
	must(t, l.release())
}

func TestJobThatLostItsLeaseChangesNothing(t *testing.T) {
	dir := t.TempDir()
	old := claim(t, dir)
	must(t, save(old, 1))
	must(t, os.Remove(old.lease.path))
	must(t, save(claim(t, dir), 10))
	mustSay(t, save(old, 100), "lease")
	mustSay(t, old.Finish(""), "lease")
	mustSay(t, old.Release(), "lease")
	expectSum(t, dir, 11)
}
