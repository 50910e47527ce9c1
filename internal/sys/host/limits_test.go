package host

import (
	"math"
	"strings"
	"testing"
)

func TestRoomUnderUlimit(t *testing.T) {
	const mib = 1 << 20
	status := files{"proc/self/status": "VmSize:\t 1048576 kB\nVmData:\t 102400 kB\nThreads:\t24"}
	const stack = "Max stack size            8388608              unlimited            bytes\n"
	for _, c := range []struct {
		limits, origin string
		room           int // on 10 threads
	}{
		{stack + "Max address space   unlimited   unlimited   bytes", "", math.MaxInt},
		{stack + "Max address space   2147483648  unlimited   bytes", "ulimit -v", (2048 - 1024 - 10*8 - 64) * mib},
		{"Max address space   2147483648  unlimited\nMax data size  524288000  unlimited", "ulimit -d", (500 - 100 - 10*2 - 64) * mib},
		{stack + "Max address space   1073741824  unlimited   bytes", "ulimit -v", 0},
	} {
		a := tree(status, files{"proc/self/limits": c.limits}).addresses()
		if a.Origin != c.origin || a.Room(10) != c.room {
			t.Errorf("under %q there are %d bytes from %q, want %d from %q", c.limits, a.Room(10), a.Origin, c.room, c.origin)
		}
	}
}

func TestThreadsFitTheLimitsOnProcesses(t *testing.T) {
	user := files{
		"proc/self/status": "Uid:\t1000\t1000\nThreads:\t4",
		"proc/loadavg":     "0.1 0.2 0.3 1/900 77",
		"proc/1/status":    "Uid:\t0\t0\nThreads:\t860",
		"proc/7/status":    "Uid:\t1000\t1000\nThreads:\t40",
	}
	ulimit := files{"proc/self/limits": "Max processes   100   100   processes"}
	root := files{"proc/self/status": "Uid:\t0\t0\nThreads:\t4"}
	cgroup := files{
		"proc/self/cgroup":    "0::/job",
		"proc/self/mountinfo": "2 1 0:2 / /cg rw - cgroup2 cgroup2 rw",
		"cg/job/pids.max":     "60",
		"cg/job/pids.current": "10",
	}
	for name, c := range map[string]struct {
		system             system
		asked, ranks, want int
		refusal            string
	}{
		"no limit":             {tree(user), 1000, 1, 1000, ""},
		"root":                 {tree(user, ulimit, root), 1000, 1, 1000, ""},
		"automatic":            {tree(user, ulimit), 0, 1, 100 - 40 + 4 - backgroundThreads, ""},
		"automatic, shared":    {tree(user, ulimit), 0, 2, (100-40)/2 + 4 - backgroundThreads, ""},
		"automatic, no room":   {tree(user, ulimit), 0, 8, 1, ""},
		"automatic, ulimit -v": {tree(user, files{"proc/self/limits": "Max address space 83886080 83886080"}), 0, 1, 10, ""},
		"asked":                {tree(user, ulimit), 40, 1, 40, ""},
		"asked for too many":   {tree(user, ulimit), 41, 1, 0, "ulimit -u leaves a rank room for 40"},
		"a cgroup is tighter":  {tree(user, ulimit, cgroup), 40, 1, 0, "pids.max leaves a rank room for 30"},
	} {
		got, err := c.system.fitThreads(c.asked, 64, c.ranks)
		if got != c.want || (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: %d threads and the error %v, want %d and %q", name, got, err, c.want, c.refusal)
		}
	}
}
