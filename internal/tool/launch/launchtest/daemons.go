package launchtest

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Slurm starts munged, slurmctld, and a slurmd for each of the nodes n1 and n2. Each node has one CPU
// and its own leaf switch. A job in the partition "urgent" pre-empts and requeues one in "work" at
// once, and one in "gentle" after a grace time of ten minutes. Call it only inside [Isolate].
func Slurm(t *testing.T) {
	const dir = "/run/slurm" // The path of a socket must be short.
	Run(t, "mkdir", "-m", "755", dir, dir+"/state", dir+"/tmp-n1", dir+"/tmp-n2")
	key := Write(t, dir, "munge.key", rand.Text()+rand.Text())
	daemon(t, "munged", "--foreground", "--key-file="+key, "--socket="+dir+"/munge",
		"--pid-file="+dir+"/munge.pid", "--seed-file="+dir+"/munge.seed")
	Write(t, dir, "topology.conf",
		"SwitchName=leaf1 Nodes=n1\nSwitchName=leaf2 Nodes=n2\nSwitchName=spine Switches=leaf[1-2]\n")
	t.Setenv("SLURM_CONF", Write(t, dir, "slurm.conf", strings.ReplaceAll(`ClusterName=test
SlurmctldHost=login(127.0.0.1)
SlurmUser=root
AuthInfo=socket=DIR/munge,cred_expire=20
StateSaveLocation=DIR/state
SlurmctldPidFile=DIR/slurmctld.pid
SlurmdPidFile=DIR/%n.pid
SlurmdSpoolDir=DIR/%n
TmpFS=DIR/tmp-%n
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
TopologyPlugin=topology/tree
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0,bf_interval=1
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
ReturnToService=2
KillWait=5
NodeName=n1 NodeAddr=127.0.0.1 NodeHostname=n1 Port=6831 CPUs=1 RealMemory=2000
NodeName=n2 NodeAddr=127.0.0.1 NodeHostname=n2 Port=6832 CPUs=1 RealMemory=2000
PartitionName=work Nodes=n[1-2] Default=YES PriorityTier=1
PartitionName=gentle Nodes=n[1-2] PriorityTier=1 GraceTime=600
PartitionName=urgent Nodes=n[1-2] PriorityTier=2
`, "DIR", dir)))
	Await(t, "munged", func() bool {
		_, err := os.Stat(dir + "/munge")
		return err == nil
	})
	daemon(t, "slurmctld", "-D")
	awaitPort(t, 6817)
	daemon(t, "slurmd", "-D", "-N", "n1")
	daemon(t, "slurmd", "-D", "-N", "n2")
	Await(t, "two idle nodes", func() bool {
		return Run(t, "sinfo", "--noheader", "--partition=work", "--format=%D %t") == "2 idle"
	})
}

// HasSteps reports whether either node still runs a step of a job, whatever slurmctld reports.
// Call it only inside [Isolate].
func HasSteps(jobID string) bool {
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	return slices.ContainsFunc(commands, func(path string) bool {
		command, _ := os.ReadFile(path) // The process may have ended.
		return strings.HasPrefix(string(command), "slurmstepd: ["+jobID+".")
	})
}

// SSH starts an sshd to which the folder hidden looks empty, as on another machine.
// It returns a configuration file for ssh -F that logs in to it under any host name.
// Call it only inside [Isolate].
func SSH(t *testing.T, hidden string) (clientConfig string) {
	const dir = "/run/sshd"
	Run(t, "mkdir", "-m", "755", dir)
	for _, key := range []string{"/host", "/user"} {
		Run(t, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", dir+key)
	}
	Write(t, dir, "known", "* "+Run(t, "cat", dir+"/host.pub")+"\n")
	Write(t, dir, ".bash_profile", "echo Welcome\n")
	server := Write(t, dir, "server", fmt.Sprintf(`HostKey %[1]s/host
AuthorizedKeysFile %[1]s/user.pub
PasswordAuthentication no
KbdInteractiveAuthentication no
StrictModes no
PidFile none
SetEnv HOME=%[1]s SLURM_CONF=%[2]s
`, dir, os.Getenv("SLURM_CONF")))
	sshd, _ := exec.LookPath("sshd") // It must be started by its absolute path. Isolate has found it.
	daemon(t, "unshare", "--mount", "sh", "-ec", `mount -t tmpfs hidden "$0"; exec "$@"`,
		hidden, sshd, "-D", "-e", "-f", server)
	awaitPort(t, 22)
	return Write(t, dir, "client", fmt.Sprintf(`IdentityFile %[1]s/user
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile %[1]s/known
UpdateHostKeys no
BatchMode yes
KexAlgorithms curve25519-sha256
`, dir))
}

func awaitPort(t *testing.T, port int) {
	Await(t, fmt.Sprint("a listener on port ", port), func() bool {
		c, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
		return err == nil && c.Close() == nil
	})
}
