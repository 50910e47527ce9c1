// Package mpitest runs a test's programs under the MPI launchers that are installed.
package mpitest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"rtm.example/rtm/internal/testutil/deadline"
	"rtm.example/rtm/internal/testutil/need"
)

// The families of launcher, named as package mpi names their libraries.
const (
	OpenMPI  = "Open MPI"
	MPICH    = "MPICH"
	IntelMPI = "Intel MPI"
)

// A Launcher is one installed MPI.
type Launcher struct {
	Name    string
	Family  string
	Program string // mpirun or its like
	Prefix  string // where it is installed; empty for the system's
	install string
}

// System returns Debian's Open MPI and MPICH, whether installed or not.
func System() []Launcher {
	return []Launcher{
		{Name: "openmpi", Family: OpenMPI, Program: "mpirun.openmpi", install: "the package openmpi-bin"},
		{Name: "mpich", Family: MPICH, Program: "mpirun.mpich", install: "the package mpich"},
	}
}

// All returns the system's launchers, and those under the colon-separated
// install prefixes in RTM_TEST_MPI_PREFIXES.
func All() []Launcher {
	all := System()
	for _, prefix := range filepath.SplitList(os.Getenv("RTM_TEST_MPI_PREFIXES")) {
		has := func(program string) bool {
			_, err := os.Stat(filepath.Join(prefix, "bin", program))
			return err == nil
		}
		// Intel's mpirun is a script that forwards no signals.
		family, program := MPICH, "mpiexec.hydra"
		switch {
		case has("ompi_info"):
			family, program = OpenMPI, "mpirun"
		case has("hydra_bstrap_proxy"):
			family = IntelMPI
		}
		all = append(all, Launcher{
			Name: filepath.Base(prefix), Family: family, Program: filepath.Join(prefix, "bin", program), Prefix: prefix,
			install: "an MPI in " + prefix + ", which RTM_TEST_MPI_PREFIXES lists",
		})
	}
	return all
}

// Each runs test as a subtest for each launcher, and skips those that are absent.
func Each(t *testing.T, launchers []Launcher, test func(*testing.T, Launcher)) {
	t.Helper()
	for _, l := range launchers {
		t.Run(l.Name, func(t *testing.T) {
			need.Program(t, l.Program, l.install)
			test(t, l)
		})
	}
}

// Command returns the command that runs program on this host with the given
// number of ranks. It works as root and with more ranks than cores, binds no
// rank to a core, and sends through shared memory and loopback only.
// Append to its Env rather than replacing it. A job that hangs is ended before go test times out.
func (l Launcher) Command(t testing.TB, ranks int, program string, args ...string) *exec.Cmd {
	options := []string{"-iface", "lo"}
	if l.Family == OpenMPI {
		options = []string{"--oversubscribe", "--bind-to", "none"}
	}
	options = append(options, "-np", strconv.Itoa(ranks), program)
	cmd := exec.CommandContext(deadline.Context(t), l.Program, append(options, args...)...)
	cmd.Env = append(os.Environ(), l.environment(t.TempDir())...)
	// A launcher that is killed outright leaves its ranks behind.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// environment covers every family, since a test may load one's library under another's launcher.
func (l Launcher) environment(scratch string) []string {
	env := []string{
		"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
		"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader",
		"OMPI_MCA_oob_tcp_if_include=lo",
		// Jobs that start together race to make and remove a shared session folder.
		"OMPI_MCA_orte_tmpdir_base=" + scratch, "PRTE_MCA_prte_tmpdir_base=" + scratch,
		// With an OpenCL driver loaded into it, the launcher does not forward SIGUSR1.
		"HWLOC_COMPONENTS=-opencl",
		"UCX_TLS=self,sm", "FI_PROVIDER=tcp", "FI_TCP_IFACE=lo",
		"I_MPI_FABRICS=shm", "I_MPI_PIN=0",
	}
	if l.Prefix != "" {
		env = append(env, "PATH="+filepath.Join(l.Prefix, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	}
	return env
}
