package host

import (
	"fmt"
	"io/fs"
	"math"
	"path"
	"strings"
)

// backgroundThreads is how many threads a rank needs besides those that compute: the Go runtime's
// own, and those that wait for files and messages.
const backgroundThreads = 24

// FitThreads returns the number of threads on which each of a host's ranks computes. That is the
// number that the user asked for or, if asked is 0, the automatic number.
//
// If ulimit -u or a cgroup's pids.max allows fewer, FitThreads lowers an automatic number, but
// refuses one that was asked for. The error's text begins "is …", so the caller puts the name of
// the setting in front of it. An automatic number is also lowered until the threads' stacks take no
// more than a quarter of the free address space.
func FitThreads(asked, automatic, ranks int) (int, error) {
	return thisSystem().fitThreads(asked, automatic, ranks)
}

func (s system) fitThreads(asked, automatic, ranks int) (int, error) {
	space := s.addresses()
	free, origin := s.freeThreads(ranks * (max(asked, automatic) + backgroundThreads))
	if origin == "" {
		free = math.MaxInt / 2 // The sum below must not overflow.
	}
	allowed := max(free/ranks+space.Threads-backgroundThreads, 1)
	if asked == 0 {
		stacks := max(space.Free/4/space.Stack, 1)
		return min(automatic, allowed, stacks), nil
	}
	if asked > allowed {
		return 0, fmt.Errorf("is %d, but %s leaves a rank room for %d; lower it, or raise that limit",
			asked, origin, allowed)
	}
	return asked, nil
}

// freeThreads returns how many more threads may start, and the name of the limit that decides it.
// The origin is "" if there is no limit. A limit that surely allows the wanted number may be ignored.
func (s system) freeThreads(wanted int) (free int, origin string) {
	free = math.MaxInt
	for _, dir := range s.cgroups("pids") {
		limit := parseCount(s.text(path.Join(dir, "pids.max")))
		left := limit - parseCount(s.text(path.Join(dir, "pids.current")))
		if limit > 0 && left < free {
			free = left
			origin = "the cgroup's pids.max"
		}
	}

	const root = "0" // Linux does not apply ulimit -u to root.
	limit := s.softLimit("Max processes")
	user := s.userOf("proc/self/status")
	// Counting a user's threads reads a file for every process. That is not needed if the limit
	// would suffice even if all the host's threads were this user's.
	if limit == 0 || user == root || limit-s.hostThreads() >= wanted {
		return free, origin
	}
	if left := limit - s.userThreads(user); left < free {
		return left, "ulimit -u"
	}
	return free, origin
}

// hostThreads returns the number of threads on the host. It is the 842 in a /proc/loadavg that
// reads "0.1 0.2 0.3 1/842 9913".
func (s system) hostThreads() int {
	_, after, _ := strings.Cut(s.text("proc/loadavg"), "/")
	total, _, _ := strings.Cut(after, " ")
	return parseCount(total)
}

// userThreads counts the threads of all of a user's processes, as ulimit -u does.
func (s system) userThreads(user string) int {
	threads := 0
	processes, _ := fs.Glob(s, "proc/[0-9]*") // Only a malformed pattern is an error.
	for _, process := range processes {
		status := path.Join(process, "status")
		if s.userOf(status) == user {
			threads += parseCount(s.field(status, "Threads"))
		}
	}
	return threads
}

// userOf returns the real user id in a process's status file.
func (s system) userOf(status string) string {
	user, _, _ := strings.Cut(s.field(status, "Uid"), "\t")
	return user
}
