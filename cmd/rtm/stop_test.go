package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	rawstack "rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// endless returns a job that takes far longer than any test lets it run. Its shots cost alike, so they go in order.
func endless(t *testing.T) rtmtest.Job {
	j := rtmtest.New(t, 2, rtmtest.Line(999)...)
	text, err := os.ReadFile(j.Path("run.toml"))
	rtmtest.Must(t, err)
	j.WriteFile("run.toml", append(text, "propagation.time_step = 0.001\n"...))
	return j
}

// saved returns the numbers of the shots in the job's work folder.
func saved(j rtmtest.Job) (numbers []int) {
	s, err := rawstack.Open(j.Path("image.work"))
	if err != nil {
		return nil
	}
	defer s.Close()
	for _, shot := range s.Manifest().Shots {
		numbers = append(numbers, shot.Number)
	}
	return numbers
}

func (c *child) untilSaved(j rtmtest.Job, shots int) {
	c.t.Helper()
	c.until(func() bool { return len(saved(j)) >= shots })
}

// wantResumable resumes an endless job as far as two shots beyond its saved
// ones, and checks the image against that of a run that was never interrupted.
func wantResumable(t *testing.T, j rtmtest.Job, run func(args []string) *child) {
	t.Helper()
	kept := saved(j)
	if len(kept) == 0 {
		t.Fatal("no shot is saved")
	}
	total := slices.Max(kept) + 2
	shots := fmt.Sprint("data.shots=1-", total)
	run(arguments(shots)).want(0, fmt.Sprintf("kept %d of %d shots", len(kept), total))
	if r := report(t, j); r.ShotsResumed != len(kept) || r.ShotsMigrated != total-len(kept) {
		t.Errorf("with the shots %v saved, %d of %d were resumed and %d migrated", kept, r.ShotsResumed, total, r.ShotsMigrated)
	}
	start(t, j, alone(t, arguments(shots, "output.image=whole.npy")...)).want(0)
	rtmtest.WantSame(t, j.Image(), rtmtest.ReadNPY(t, j.Path("whole.npy")), rtmtest.Rounding)
}

func TestASignalStopsARunThatThenResumes(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGUSR1, syscall.SIGTERM, syscall.SIGINT} {
		t.Run(unix.SignalName(signal), func(t *testing.T) {
			j := endless(t)
			c := start(t, j, alone(t, arguments("output.save_every=0s")...))
			c.untilSaved(j, 1)
			rtmtest.Must(t, c.cmd.Process.Signal(signal))
			c.want(statusStopped, "run the same command")
			wantResumable(t, j, func(args []string) *child { return start(t, j, alone(t, args...)) })
		})
	}
}

func TestProgressHasAnETAAndAStopSavesWhatItCounts(t *testing.T) {
	j := endless(t)
	// The first line of progress comes after two seconds, which a fast machine needs short steps to fill.
	args := arguments(fine)
	c := start(t, j, alone(t, args...))
	c.untilPrinted(`(?m)^rtm: +\d+%, [1-9]\d* of 999 shots done, ETA \d.*s$`)
	c.whileSuspended(func() {
		start(t, j, alone(t, args...)).want(statusInput, fmt.Sprint("in use by another job, process ", c.cmd.Process.Pid))
	})
	early := saved(j)
	rtmtest.Must(t, c.cmd.Process.Signal(syscall.SIGUSR1))
	<-c.ended
	c.want(statusStopped, fmt.Sprintf("stopped with %d of 999 shots saved", len(saved(j))))
	if len(early) > 0 || len(saved(j)) == 0 {
		t.Errorf("%d shots were saved before the signal, and %d after", len(early), len(saved(j)))
	}
}

func TestABadShotEndsWithStatus1AndKeepsTheState(t *testing.T) {
	shots := rtmtest.Line(3)
	j := rtmtest.New(t, 2, shots[0], shots[1].Scaled(math.NaN()), shots[2])
	start(t, j, alone(t, arguments()...)).want(statusFailed, "rtm: error:", "shot 2 failed")
	j.WriteShots(shots[1])
	changed := arguments("source.delay=0.01")
	start(t, j, alone(t, changed...)).want(statusInput, "source.delay was 0 and is now 0.01")
	start(t, j, alone(t, append(changed, "-discard-state")...)).want(0, "3 of 3 shots done")
}

// blockReads holds a lease on a file of the job, so that opening it blocks as on a
// file server that has gone away. Linux breaks the lease after 45 s, by default.
func blockReads(t *testing.T, j rtmtest.Job, name string) {
	f, err := os.Open(j.Path(name))
	rtmtest.Must(t, err)
	t.Cleanup(func() { f.Close() })
	_, err = unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_WRLCK)
	need.Have(t, err == nil, fmt.Sprintf("a temporary folder with file leases (%v)", err))
}

func TestABlockedReadEndsTheRun(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(2)...)
	blockReads(t, j, "shots/002.sgy")
	start(t, j, alone(t, arguments("compute.timeout=4s")...)).want(statusFailed, "rtm: error: rank 0 on host", "(compute.timeout)", `phase "reading`)
}
