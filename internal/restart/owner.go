package restart

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"rtm.example/rtm/internal/stack"
)

// An owner is the process that holds a lease.
type owner struct {
	claim   string // random
	machine string // equal for processes that can see each other's ids
	pid     int
	started string // clock ticks from boot, which tell a reused id apart
	host    string // for messages
}

var leaseName = regexp.MustCompile(`^rtm-lease\.([0-9a-f]{16})\.([0-9a-f]{16})\.([1-9]\d{0,8})\.(\d*)\.(.*)$`)

func (o owner) fileName() string {
	return fmt.Sprintf("rtm-lease.%s.%s.%d.%s.%s", o.claim, o.machine, o.pid, o.started, o.host)
}

func parseOwner(fileName string) (owner, bool) {
	field := leaseName.FindStringSubmatch(fileName)
	if field == nil {
		return owner{}, false
	}
	pid, err := strconv.Atoi(field[3])
	return owner{field[1], field[2], pid, field[4], field[5]}, err == nil
}

// self describes this process. Without /proc its machine is unlike any other.
func self() owner {
	host, _ := os.Hostname()
	o := owner{claim: stack.NewName(), machine: stack.NewName(), pid: os.Getpid(), host: url.PathEscape(host)}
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
