package host

import (
	"fmt"
	"io/fs"
	"math"
	"path"
	"strings"
)

// backgroundThreads is how many threads a rank needs beside those that compute: the Go runtime's own,
// and those that wait for files and messages.
const backgroundThreads = 24

// FitThreads returns the threads on which each of a host's ranks computes: as many as were asked for or, if that
// is 0, the automatic number. Where ulimit -u or a cgroup's pids.max allows fewer, it lowers the automatic number,
// and refuses one that was asked for. The error continues a sentence that names the setting.
// The stacks of an automatic number also take no more than a quarter of the free address space.
func FitThreads(asked, automatic, ranks int) (int, error) {
	return live().fitThreads(asked, automatic, ranks)
}

func (s system) fitThreads(asked, automatic, ranks int) (int, error) {
	space := s.addresses()
	free, origin := s.freeThreads(ranks * (max(asked, automatic) + backgroundThreads))
	if origin == "" {
		free = math.MaxInt / 2
	}
	allowed := max(free/ranks+space.Threads-backgroundThreads, 1)
	if asked == 0 {
		return min(automatic, allowed, max(space.Free/4/space.Stack, 1)), nil
	}
	if asked > allowed {
		return 0, fmt.Errorf("is %d, but %s leaves a rank room for %d; lower it, or raise that limit", asked, origin, allowed)
	}
	return asked, nil
}

// freeThreads returns how many more threads may start, and the limit that says so. The origin is ""
// if there is no limit. A limit that plainly leaves the wanted number may be passed over.
func (s system) freeThreads(wanted int) (free int, origin string) {
	free = math.MaxInt
	for _, dir := range s.cgroups("pids") {
		limit := count(s.text(path.Join(dir, "pids.max")))
		if left := limit - count(s.text(path.Join(dir, "pids.current"))); limit > 0 && left < free {
			free, origin = left, "the cgroup's pids.max"
		}
	}
	limit, user := s.softLimit("Max processes"), s.userOf("proc/self/status")
	const root = "0" // to whom ulimit -u does not apply
	if limit == 0 || user == root || limit-s.allThreads() >= wanted {
		return free, origin
	}
	if left := limit - s.threadsOf(user); left < free {
		free, origin = left, "ulimit -u"
	}
	return free, origin
}

// allThreads returns the number of threads on the host, from a line such as "0.1 0.2 0.3 1/842 9913".
func (s system) allThreads() int {
	_, after, _ := strings.Cut(s.text("proc/loadavg"), "/")
	total, _, _ := strings.Cut(after, " ")
	return count(total)
}

// threadsOf counts the threads of all of a user's processes, as ulimit -u does.
func (s system) threadsOf(user string) (threads int) {
	processes, _ := fs.Glob(s, "proc/[0-9]*") // the pattern is sound
	for _, process := range processes {
		if status := path.Join(process, "status"); s.userOf(status) == user {
			threads += count(s.field(status, "Threads"))
		}
	}
	return threads
}

// userOf returns the real user id in a process's status file.
func (s system) userOf(status string) string {
	user, _, _ := strings.Cut(s.field(status, "Uid"), "\t")
	return user
}
