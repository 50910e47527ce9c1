package watch

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/comm/mpi"
	"rtm.example/rtm/internal/testutil/mpitest"
)

const (
	processRanks   = 3
	processTimeout = 3 * time.Second
)

// A countingComm tells when the watchdog has taken in a report, by counting the receives it posts.
type countingComm struct {
	comm.Comm
	posted [processRanks]atomic.Int64
}

func (c *countingComm) Recv(from, tag int, b []byte) comm.Request {
	c.posted[from].Add(1)
	return c.Comm.Recv(from, tag, b)
}

// hasAllReports reports whether a report has come from each neighbour in the watchdog's tree.
// The watchdog posts its second receive only when it has taken in the first report.
func (c *countingComm) hasAllReports() bool {
	if rank, _ := c.Place(); rank > 0 {
		return c.posted[0].Load() > 1
	}
	return c.posted[1].Load() > 1 && c.posted[2].Load() > 1
}

// runRank prints its process id once heartbeats flow, and takes steps until
// the test makes the file that RTM_TEST_FINISH names.
func runRank(t *testing.T) {
	w, err := mpi.Open()
	if err != nil {
		t.Fatal(err)
	}
	if err := comm.Barrier(t.Context(), w, 0); err != nil {
		t.Fatal(err)
	}
	p := new(Heartbeat)
	p.Enter("forward")
	counted := &countingComm{Comm: w}
	stop := Start(counted, []string{"a", "b", "c"}, processTimeout, p, func(err error) {
		fmt.Fprintln(os.Stderr, err)
		w.Abort(err)
	})
	step := func() {
		time.Sleep(10 * time.Millisecond)
		p.Advance(1, 0)
	}
	for !counted.hasAllReports() {
		step()
	}
	rank, _ := w.Place()
	fmt.Printf("ready %d %d\n", rank, os.Getpid())
	for err := os.ErrNotExist; err != nil; _, err = os.Stat(os.Getenv("RTM_TEST_FINISH")) {
		step()
	}
	stop()
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
}

// disturbJob runs the calling test as a job, and calls disturb with each rank's process id.
func disturbJob(t *testing.T, l mpitest.Launcher, disturb func(pids []int, finish string)) (failures []string, status int) {
	test, _, _ := strings.Cut(t.Name(), "/")
	finish := t.TempDir() + "/finish"
	cmd := l.Command(t, processRanks, os.Args[0], "-test.run=^"+test+"$")
	cmd.Env = append(cmd.Env, "RTM_TEST_FINISH="+finish)
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	pids, ready := make([]int, processRanks), 0
	for lines := bufio.NewScanner(out); lines.Scan(); {
		t.Log(lines.Text())
		if strings.Contains(lines.Text(), "compute.timeout") {
			failures = append(failures, lines.Text())
		}
		var rank, pid int
		if _, err := fmt.Sscanf(lines.Text(), "ready %d %d", &rank, &pid); err == nil {
			pids[rank] = pid
			ready++
			if ready == processRanks {
				disturb(pids, finish)
			}
		}
	}
	t.Log(cmd.Wait())
	return failures, cmd.ProcessState.ExitCode()
}

func signal(t *testing.T, s syscall.Signal, pids ...int) {
	for _, pid := range pids {
		if err := syscall.Kill(pid, s); err != nil {
			t.Error(err)
		}
	}
}

func underLaunchers(t *testing.T, launchers []mpitest.Launcher, test func(*testing.T, mpitest.Launcher)) {
	if os.Getenv("RTM_TEST_FINISH") != "" {
		runRank(t)
		return
	}
	t.Parallel()
	mpitest.Each(t, launchers, func(t *testing.T, l mpitest.Launcher) {
		t.Parallel()
		test(t, l)
	})
}

func TestStoppedProcessEndsTheJob(t *testing.T) {
	underLaunchers(t, mpitest.System(), func(t *testing.T, l mpitest.Launcher) {
		failures, status := disturbJob(t, l, func(pids []int, _ string) { signal(t, syscall.SIGSTOP, pids[2]) })
		expectOne(t, failures, "rank 2 on host c has been silent", "forward")
		if status != 1 {
			t.Errorf("exit status %d", status)
		}
	})
}

func TestSuspendedJobCarriesOn(t *testing.T) {
	underLaunchers(t, mpitest.System()[:1], func(t *testing.T, l mpitest.Launcher) {
		failures, status := disturbJob(t, l, func(pids []int, finish string) {
			signal(t, syscall.SIGSTOP, pids...)
			time.Sleep(processTimeout * 3 / 2)
			signal(t, syscall.SIGCONT, pids...)
			time.Sleep(3 * tickInterval(processTimeout))
			if err := os.WriteFile(finish, nil, 0o600); err != nil {
				t.Error(err)
			}
		})
		if len(failures) > 0 || status != 0 {
			t.Errorf("exit status %d, failures %q", status, failures)
		}
	})
}
