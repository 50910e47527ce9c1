package lease

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

// An owner is the process that holds a lease. All its fields are stored in the lease's name.
type owner struct {
	// nonce is random, and tells apart the leases of one process.
	nonce string
	// machine is equal for processes that can see each other's ids: those that share a boot of the
	// kernel and a PID namespace.
	machine string
	pid     int
	// started is when the process began, in clock ticks since boot. It exposes a reused pid.
	started string
	// host is only used in messages.
	host string
}

// leaseName matches KIND.NONCE.MACHINE.PID.STARTED.HOST.
var leaseName = regexp.MustCompile(
	`^(\.?rtm-[\w-]+)\.([0-9a-f]{16})\.([0-9a-f]{16})\.([1-9]\d{0,8})\.(\d*)\.(.*)$`)

func (o owner) fileName(kind string) string {
	return fmt.Sprintf("%s.%s.%s.%d.%s.%s", kind, o.nonce, o.machine, o.pid, o.started, o.host)
}

// parseName returns the kind and the owner of a lease. The kind is "" if the file is not a lease.
func parseName(fileName string) (kind string, o owner) {
	field := leaseName.FindStringSubmatch(fileName)
	if field == nil {
		return "", owner{}
	}
	pid, _ := strconv.Atoi(field[4]) // The pattern allows at most nine digits.
	o = owner{nonce: field[2], machine: field[3], pid: pid, started: field[5], host: field[6]}
	return field[1], o
}

// process returns what all the leases of o's process have in common.
func (o owner) process() owner {
	o.nonce = ""
	return o
}

// randomName returns 16 random hexadecimal digits.
func randomName() string {
	var b [8]byte
	rand.Read(b[:])
	return fmt.Sprintf("%x", b)
}

// self describes this process, with a new nonce. If /proc cannot be read the machine is random,
// so that other jobs treat this one as if it ran on another host.
func self() owner {
	host, _ := os.Hostname()
	o := owner{nonce: randomName(), machine: randomName(), pid: os.Getpid(), host: url.PathEscape(host)}
	boot, errBoot := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, errNamespace := os.Readlink("/proc/self/ns/pid")
	started, _, errStatus := processStatus(o.pid)
	if errors.Join(errBoot, errNamespace, errStatus) != nil {
		return o
	}
	digest := sha256.Sum256(append(boot, namespace...))
	o.machine = fmt.Sprintf("%x", digest[:8])
	o.started = started
	return o
}

// A liveness is what one process can tell of another without waiting.
type liveness int

const (
	unknown liveness = iota
	alive
	dead
)

// liveness reports whether o still runs. The observer can tell only if it is on the same machine.
func (o owner) liveness(observer owner) liveness {
	if o.machine != observer.machine {
		return unknown
	}
	started, zombie, err := processStatus(o.pid)
	if err != nil {
		// /proc may hide other users' processes, but signal 0 still shows whether the pid exists.
		if errors.Is(syscall.Kill(o.pid, 0), syscall.ESRCH) {
			return dead
		}
		return unknown
	}
	if zombie || started != o.started {
		return dead
	}
	return alive
}

// processStatus returns when a process started, and whether it has ended but is not yet reaped.
func processStatus(pid int) (started string, zombie bool, err error) {
	line, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return "", false, err
	}
	// The fields are numbered as in proc(5). Field 2 is the command in brackets, which may itself
	// hold spaces and brackets, so counting begins after it.
	const stateField, startTimeField = 3, 22
	fields := strings.Fields(string(line[bytes.LastIndexByte(line, ')')+1:]))
	if len(fields) <= startTimeField-stateField {
		return "", false, fmt.Errorf("/proc/%d/stat has too few fields", pid)
	}
	return fields[startTimeField-stateField], fields[0] == "Z", nil
}
