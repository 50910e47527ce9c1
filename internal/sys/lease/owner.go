package lease

import (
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

// An owner is the process that holds a lease.
type owner struct {
	claim   string // random
	machine string // equal for processes that can see each other's ids
	pid     int
	started string // clock ticks from boot, which tell a reused id apart
	host    string // for messages
}

var leaseName = regexp.MustCompile(`^(\.?rtm-[\w-]+)\.([0-9a-f]{16})\.([0-9a-f]{16})\.([1-9]\d{0,8})\.(\d*)\.(.*)$`)

func (o owner) fileName(kind string) string {
	return fmt.Sprintf("%s.%s.%s.%d.%s.%s", kind, o.claim, o.machine, o.pid, o.started, o.host)
}

// parseName returns the kind and the owner of a lease. The kind is "" if the name is not a lease's.
func parseName(fileName string) (kind string, o owner) {
	field := leaseName.FindStringSubmatch(fileName)
	if field == nil {
		return "", owner{}
	}
	pid, _ := strconv.Atoi(field[4]) // at most nine digits
	return field[1], owner{field[2], field[3], pid, field[5], field[6]}
}

// process returns what all the leases of o's process have in common.
func (o owner) process() owner {
	o.claim = ""
	return o
}

func randomName() string {
	var b [8]byte
	rand.Read(b[:])
	return fmt.Sprintf("%x", b)
}

// self describes this process. Without /proc its machine is unlike any other.
func self() owner {
	host, _ := os.Hostname()
	o := owner{claim: randomName(), machine: randomName(), pid: os.Getpid(), host: url.PathEscape(host)}
	boot, errBoot := os.ReadFile("/proc/sys/kernel/random/boot_id")
	space, errSpace := os.Readlink("/proc/self/ns/pid")
	started, _, errStatus := status(o.pid)
	if errors.Join(errBoot, errSpace, errStatus) == nil {
		sum := sha256.Sum256(append(boot, space...))
		o.machine, o.started = fmt.Sprintf("%x", sum[:8]), started
	}
	return o
}

// alive reports whether o still runs, and whether the observer can be certain of that.
func (o owner) alive(observer owner) (alive, certain bool) {
	if o.machine != observer.machine {
		return false, false
	}
	started, ended, err := status(o.pid)
	if err != nil { // /proc may hide other users' processes
		return false, errors.Is(syscall.Kill(o.pid, 0), syscall.ESRCH)
	}
	return started == o.started && !ended, true
}

// status reads fields 22 and 3 of /proc/pid/stat: when the process started, and whether it is a zombie.
func status(pid int) (started string, ended bool, err error) {
	line, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return "", false, err
	}
	const first = 3 // field 2 is the command in brackets, and may hold spaces
	fields := strings.Fields(string(line[strings.LastIndexByte(string(line), ')')+1:]))
	if len(fields) <= 22-first {
		return "", false, fmt.Errorf("/proc/%d/stat has too few fields", pid)
	}
	return fields[22-first], fields[0] == "Z", nil
}
