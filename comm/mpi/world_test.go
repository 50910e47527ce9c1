package mpi

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/testutil/mpitest"
	"rtm.example/rtm/internal/testutil/need"
)

// inJob reports whether this process is a rank. Each test here starts jobs
// whose ranks run that same test.
func inJob() bool { return os.Getenv("RTM_TEST_FOLDER") != "" }

func runJob(t *testing.T, l mpitest.Launcher, ranks int, env ...string) (output string, status int) {
	test, _, _ := strings.Cut(t.Name(), "/")
	cmd := l.Command(t, ranks, os.Args[0], "-test.run=^"+test+"$", "-test.v")
	cmd.Env = append(append(cmd.Env, "RTM_TEST_FOLDER="+t.TempDir(), "GOMAXPROCS=1"), env...)
	out, err := cmd.CombinedOutput()
	if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func open(t *testing.T) *World {
	w, err := Open()
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestWorld(t *testing.T) {
	if inJob() {
		runRank(t, open(t))
		return
	}
	t.Parallel()
	mpitest.Each(t, mpitest.All(), func(t *testing.T, l mpitest.Launcher) {
		t.Parallel()
		libraries := []string{""}
		// Intel's libmpi_abi follows a draft of the standard, with other error handlers.
		if l.Prefix != "" && l.Family != mpitest.IntelMPI {
			standard, _ := filepath.Glob(filepath.Join(l.Prefix, "lib", "libmpi_abi.so.1"))
			libraries = append(libraries, standard...)
		}
		for _, library := range libraries {
			out, status := runJob(t, l, suiteRanks, libraryVariable+"="+library)
			if status != 0 || strings.Count(out, "--- PASS") != suiteRanks || !strings.Contains(out, "loaded "+l.Family+" from "+l.Prefix) {
				t.Errorf("library %q gave status %d:\n%s", library, status, out)
			}
		}
	})
}

func runRank(t *testing.T, w *World) {
	t.Logf("loaded %s from %s (%s)", w.Library().Family, w.Library().Path, w.Library().Version)
	rank, size := w.Place()
	if r, s, _ := Launched(); r != rank || s != size {
		t.Errorf("launched as %d of %d, but placed as %d of %d", r, s, rank, size)
	}
	conform(t, w)
	m := member{w, t, rank, (rank + 1) % size, (rank + size - 1) % size}
	movesWhileComputing(m)
	byAddress(m, w)
	doesNotAllocate(m)
	keepsSignals(t)
	if _, err := Open(); err == nil {
		t.Error("MPI opened twice")
	}
	pending := []comm.Request{w.Recv(m.prev, 7, nil), w.Recv(m.prev, 8, make([]byte, 8))}
	m.must(comm.Barrier(t.Context(), w, 0))
	m.must(w.Close())
	time.Sleep(time.Duration(rank) * 50 * time.Millisecond) // a launcher must not mind ranks leaving one by one
	for i, r := range append(pending, w.Send(0, 1, nil)) {
		if _, err := r.Wait(t.Context()); err == nil {
			t.Errorf("request %d succeeded after Close", i)
		}
	}
	keepsSignals(t)
}

// One side keeps away from the Comm until the other says, through a file, that the transfer is done.
func movesWhileComputing(m member) {
	data := noise(0, 8<<20)
	for busy := range 2 {
		flag := filepath.Join(os.Getenv("RTM_TEST_FOLDER"), fmt.Sprint(busy))
		compute := func() {
			for err := os.ErrNotExist; m.rank == busy && err != nil; {
				_, err = os.Stat(flag)
			}
		}
		switch m.rank {
		case 0:
			r := m.Recv(1, 1, make([]byte, len(data)))
			compute()
			m.expect(r, 1, data)
		case 1:
			r := m.Send(0, 1, data)
			compute()
			m.wait(r)
		default:
			continue
		}
		m.must(os.WriteFile(flag, nil, 0o600))
	}
}

// Memory that the host may not read stands in for a GPU's: posting must leave it to MPI.
func byAddress(m member, w *World) {
	memory, err := syscall.Mmap(-1, 0, 2<<30, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	m.must(err)
	send := w.Send(m.next, 3, []byte{})
	if got, err := w.Recv(m.prev, 3, memory[:100]).Wait(m.t.Context()); err != nil || len(got.Data) != 0 || got.Took <= 0 {
		m.t.Errorf("an empty message gave %d bytes after %v: %v", len(got.Data), got.Took, err)
	}
	m.wait(send)
	if _, err := w.Send(m.next, 3, memory).Wait(m.t.Context()); err == nil || !strings.Contains(err.Error(), "2 GiB") {
		m.t.Errorf("a 2 GiB message gave %v", err)
	}
}

func doesNotAllocate(m member) {
	out, in := make([]byte, 100), make([]byte, 100)
	allocations := testing.AllocsPerRun(20, func() {
		for _, r := range [...]comm.Request{m.Recv(m.prev, 4, in), m.Send(m.next, 4, out)} {
			if _, err := r.Wait(m.t.Context()); err != nil {
				m.must(err)
			}
		}
	})
	if allocations != 0 {
		m.t.Errorf("%v allocations per exchange", allocations)
	}
}

// UCX takes SIGHUP for debugging, and most libraries take SIGSEGV.
func keepsSignals(t *testing.T) {
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, syscall.SIGHUP)
	defer signal.Stop(caught)
	if err := syscall.Kill(os.Getpid(), syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	<-caught
	defer func() {
		if recover() == nil {
			t.Error("reading through nil did not panic")
		}
	}()
	pointers := make([]*int, 1)
	t.Log(*pointers[0])
}

func TestAbortEndsEveryRank(t *testing.T) {
	const reason = "rank 1 has a reason"
	if inJob() {
		w := open(t)
		if rank, _ := w.Place(); rank == 1 {
			fmt.Fprintln(os.Stderr, reason)
			w.Abort(errors.New("not for printing"))
		}
		_, _ = w.Recv(1, 1, nil).Wait(t.Context())
		select {}
	}
	t.Parallel()
	mpitest.Each(t, mpitest.All(), func(t *testing.T, l mpitest.Launcher) {
		t.Parallel()
		out, status := runJob(t, l, 3)
		if status != 1 || strings.Count(out, reason) != 1 || strings.Contains(out, "not for printing") {
			t.Errorf("status %d:\n%s", status, out)
		}
	})
}

func TestWrongLibraryIsCaught(t *testing.T) {
	if inJob() {
		_, err := Open()
		t.Log(err)
		return
	}
	t.Parallel()
	mpitest.Each(t, mpitest.System()[:1], func(t *testing.T, l mpitest.Launcher) {
		_, err := exec.LookPath("mpirun.mpich")
		need.Have(t, err == nil, "the package mpich")
		for library, want := range map[string]string{
			"libmpich.so.12": "started 2 ranks", "/absent/libmpi.so": "/absent/libmpi.so", "libm.so.6": "MPI_Initialized",
		} {
			out, _ := runJob(t, l, 2, libraryVariable+"="+library)
			if !strings.Contains(out, want) || !strings.Contains(out, "Set "+libraryVariable) {
				t.Errorf("%s gave:\n%s", library, out)
			}
		}
	})
}
