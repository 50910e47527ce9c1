package host

import (
	"fmt"
	"math"
	"os"
	"path"

	"github.com/dustin/go-humanize"
)

// Memory returns the bytes that this host's ranks may use together: the least of the available RAM,
// the cgroup limits and the Slurm allocation. origin names it in a phrase, such as "the available RAM".
func Memory() (bytes int, origin string) { return live().memory(os.Getenv) }

func (s system) memory(getenv func(string) string) (bytes int, origin string) {
	bytes = math.MaxInt
	limit := func(n int, name string) {
		const unlimited = 1 << 62 // version 1 cgroups write "none" as a number near 2⁶³
		if n > 0 && n < min(bytes, unlimited) {
			bytes, origin = n, name
		}
	}
	limit(kibibytes(s.field("proc/meminfo", "MemAvailable")), "the available RAM")
	// Slurm enforces its allocation through a cgroup. It comes first, to win the tie: users know it by this name.
	limit(count(getenv("SLURM_MEM_PER_NODE"))<<20, "Slurm's --mem")
	limit(count(getenv("SLURM_MEM_PER_CPU"))*count(getenv("SLURM_CPUS_ON_NODE"))<<20, "Slurm's --mem-per-cpu")
	for _, dir := range s.cgroups("memory") {
		for _, file := range []string{"memory.max", "memory.high", "memory.limit_in_bytes"} {
			limit(count(s.text(path.Join(dir, file))), "the cgroup's "+file)
		}
	}
	if origin == "" {
		return 2 << 30, "a default, since /proc/meminfo cannot be read"
	}
	return bytes, origin
}

// Allocatable returns the bytes that this process can still allocate if it has the host to itself:
// the lesser of [Memory] and the room in its address space. origin names the limit.
func Allocatable() (bytes int, origin string) {
	bytes, origin = Memory()
	if a := Addresses(); a.Room(1) < bytes {
		return a.Room(1), a.Origin
	}
	return bytes, origin
}

// CheckAllocatable refuses a need of more bytes than [Allocatable]. The error continues a sentence that names the task.
func CheckAllocatable(need int) error {
	const negligible = 32 << 20 // it fits in the margins that Allocatable leaves
	if need <= negligible {
		return nil
	}
	if free, origin := Allocatable(); need > free {
		return fmt.Errorf("needs %s of memory, and there is %s (%s)",
			humanize.IBytes(uint64(need)), humanize.IBytes(uint64(free)), origin)
	}
	return nil
}

// PeakMemory returns the most bytes that this process has had resident, or 0 if that is unknown.
// Unlike getrusage, it leaves out what the launcher held before it became this program.
func PeakMemory() int { return kibibytes(live().field("proc/self/status", "VmHWM")) }
