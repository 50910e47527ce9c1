package host

import (
	"errors"
	"fmt"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Cores returns the logical CPUs in this process's affinity mask, in ascending order. There is at least one.
func Cores() []int { return cpusOrDefault(live().field("proc/self/status", "Cpus_allowed_list")) }

// Online returns the number of logical CPUs that the host is running.
func Online() int { return len(cpusOrDefault(live().text("sys/devices/system/cpu/online"))) }

// cpusOrDefault parses a CPU list, or failing that numbers the CPUs that Go counted.
func cpusOrDefault(list string) []int {
	if cpus := parseCPUs(list); len(cpus) > 0 {
		return cpus
	}
	return parseCPUs(fmt.Sprintf("0-%d", runtime.NumCPU()-1))
}

// parseCPUs expands a list such as "0-3,8".
func parseCPUs(list string) []int {
	var cpus []int
	for part := range strings.SplitSeq(list, ",") {
		from, to, _ := strings.Cut(part, "-")
		first, err := strconv.Atoi(from)
		if err != nil {
			return nil
		}
		for cpu := first; cpu <= max(first, count(to)); cpu++ {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}

// Quota returns the tightest cgroup CPU quota, in cores, or 0 if there is none.
func Quota() float64 { return live().quota() }

func (s system) quota() float64 {
	least := 0.0
	for _, dir := range s.cgroups("cpu") {
		quota, period, version2 := strings.Cut(s.text(path.Join(dir, "cpu.max")), " ")
		if !version2 {
			quota, period = s.text(path.Join(dir, "cpu.cfs_quota_us")), s.text(path.Join(dir, "cpu.cfs_period_us"))
		}
		if count(quota) == 0 || count(period) == 0 {
			continue
		}
		if cores := float64(count(quota)) / float64(count(period)); least == 0 || cores < least {
			least = cores
		}
	}
	return least
}

// Share returns the thread count of the rank whose mask is mine, given the masks of all the ranks
// on its host, its own included. A core in k masks counts 1/k; the sum is rounded down, to at least 1.
func Share(mine []int, masks [][]int) int {
	ranks := map[int]int{}
	for _, core := range slices.Concat(masks...) {
		ranks[core]++
	}
	share := 1e-9 // so that sums such as 6 × ⅓ do not round down
	for _, core := range mine {
		share += 1 / float64(max(1, ranks[core]))
	}
	return max(1, int(share))
}

// Bind confines all the threads of this process, present and future, to the given logical CPUs.
func Bind(cores []int) error {
	var mask unix.CPUSet
	for _, core := range cores {
		mask.Set(core)
	}
	// A new thread inherits its creator's mask, which may still be the old one: repeat until none is new.
	bound := map[string]bool{}
	for before := -1; before < len(bound); {
		before = len(bound)
		threads, err := os.ReadDir("/proc/self/task")
		if err != nil {
			return fmt.Errorf("binding to cores %v: %w", cores, err)
		}
		for _, thread := range threads {
			if err := unix.SchedSetaffinity(count(thread.Name()), &mask); err != nil && !errors.Is(err, unix.ESRCH) {
				return fmt.Errorf("binding to cores %v: %w", cores, err)
			}
			bound[thread.Name()] = true
		}
	}
	return nil
}

// Threads is Share, held to this rank's part of a cgroup's CPU quota.
func Threads(mine []int, masks [][]int) int {
	n := Share(mine, masks)
	if quota := Quota(); quota > 0 {
		n = min(n, max(int(quota)/len(masks), 1))
	}
	return n
}
