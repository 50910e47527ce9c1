// Package launchtest runs real Slurm and ssh daemons for tests, in namespaces that isolate them
// from the rest of the machine.
package launchtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"rtm.example/rtm/internal/testutil/deadline"
	"rtm.example/rtm/internal/testutil/need"
)

// insideVariable is the environment variable that holds the test's name in its isolated run.
const insideVariable = "RTM_TEST_ISOLATED"

// Isolate runs the calling top-level test again in new network, mount, host name and process
// namespaces, and reports whether this is that second run. The daemons listen on every address and
// leave child processes behind. In the namespaces nothing can reach them, and they end with the test.
//
// Inside, the names n1 and n2 are loopback addresses, and Open MPI talks over TCP.
// It skips the test unless RTM_TEST_LONG=1.
func Isolate(t *testing.T) (inside bool) {
	if os.Getenv(insideVariable) == t.Name() {
		setUpNamespaces(t)
		return true
	}
	if os.Getenv("RTM_TEST_LONG") != "1" {
		t.Skip("set RTM_TEST_LONG=1 to run tests with Slurm and sshd")
	}
	programs := []string{"ip", "munged", "slurmctld", "slurmd", "sbatch", "sshd", "ssh", "rsync", "mpirun.openmpi"}
	for _, program := range programs {
		_, err := exec.LookPath(program)
		need.Have(t, err == nil, program+", from the packages in .ci/packages.d/launch")
	}
	unshare := []string{"--net", "--uts", "--pid", "--mount-proc", "--kill-child"}
	permitted := os.Geteuid() == 0 && exec.Command("unshare", append(unshare, "true")...).Run() == nil
	need.Have(t, permitted, "root, with permission to make namespaces")
	// The shell is process 1, and reaps the orphans.
	arguments := append(unshare, "bash", "-c", `"$@"; exit`, "init",
		os.Args[0], "-test.v", "-test.timeout=8m", "-test.run=^"+t.Name()+"$")
	cmd := exec.CommandContext(t.Context(), "unshare", arguments...)
	cmd.Env = append(os.Environ(), insideVariable+"="+t.Name())
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	out, err := cmd.CombinedOutput()
	t.Logf("%s", out)
	if err != nil {
		t.Fatal(err)
	}
	return false
}

// setUpNamespaces gives the new namespaces a host name, an /etc/hosts, an empty /run and a network.
func setUpNamespaces(t *testing.T) {
	hosts := Write(t, t.TempDir(), "hosts", "127.0.0.1 localhost login\n127.0.0.11 n1\n127.0.0.12 n2\n")
	// Slurm resolves no name without a second IPv4 address, and Open MPI ignores the loopback.
	Run(t, "sh", "-ec", `hostname login
mount --bind "$0" /etc/hosts
mount -t tmpfs -o mode=755 run /run
ip link set lo up
ip address add 127.0.0.2/8 dev lo
ip link add eth0 up type veth peer name eth1
ip link set eth1 up
ip address add 10.78.0.1/24 dev eth0`, hosts)
	t.Cleanup(func() { Run(t, "umount", "/etc/hosts") })
}

// Run runs a command that must succeed, and returns its output, trimmed.
func Run(t *testing.T, program string, arguments ...string) string {
	t.Helper()
	out, err := exec.Command(program, arguments...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v: %s", program, arguments, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Write writes a private, executable file, and returns its path.
func Write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// Await polls until a condition holds. When the test's time runs out it fails, saying what it waited for.
func Await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	ctx := deadline.Context(t)
	for !holds() {
		if ctx.Err() != nil {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// daemon keeps a program running until the test ends. If the test failed, it logs the end of the
// program's output.
func daemon(t *testing.T, program string, arguments ...string) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), program, arguments...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Wait() // The end of the test's context has killed it.
		_ = log.Close()
		if t.Failed() {
			t.Logf("%s %q:\n%s", program, arguments, Run(t, "tail", "-n", "15", log.Name()))
		}
	})
}
