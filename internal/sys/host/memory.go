package host

import (
	"fmt"
	"os"
	"path"

	"github.com/dustin/go-humanize"
)

// Memory returns the bytes that this host's ranks may use together: the least of the available RAM,
// the cgroup limits and the Slurm allocation. The origin names that limit for a message, as in
// "the available RAM".
func Memory() (bytes int, origin string) { return thisSystem().memory(os.Getenv) }

func (s system) memory(getenv func(string) string) (bytes int, origin string) {
	// A version 1 cgroup without a limit reports a number near 2⁶³.
	const unlimited = 1 << 62
	bytes = unlimited
	consider := func(limit int, name string) {
		if limit > 0 && limit < bytes {
			bytes = limit
			origin = name
		}
	}
	consider(parseKiB(s.field("proc/meminfo", "MemAvailable")), "the available RAM")

	// Slurm enforces its allocation through a cgroup. Slurm comes first so that it wins the tie,
	// because users know the limit by that name. Its variables are in MiB.
	consider(parseCount(getenv("SLURM_MEM_PER_NODE"))<<20, "Slurm's --mem")
	cpus := parseCount(getenv("SLURM_CPUS_ON_NODE"))
	consider(parseCount(getenv("SLURM_MEM_PER_CPU"))*cpus<<20, "Slurm's --mem-per-cpu")

	for _, dir := range s.cgroups("memory") {
		for _, file := range []string{"memory.max", "memory.high", "memory.limit_in_bytes"} {
			consider(parseCount(s.text(path.Join(dir, file))), "the cgroup's "+file)
		}
	}
	if origin == "" {
		return 2 << 30, "a default, since /proc/meminfo cannot be read"
	}
	return bytes, origin
}

// Allocatable returns the bytes that this process can still allocate if it has the host to itself.
// That is the lesser of [Memory] and the room in its address space. The origin names the limit.
func Allocatable() (bytes int, origin string) {
	bytes, origin = Memory()
	space := Addresses()
	if room := space.Room(1); room < bytes {
		return room, space.Origin
	}
	return bytes, origin
}

// CheckAllocatable returns an error if need is more bytes than [Allocatable]. The error's text
// begins "needs …", so the caller puts the name of the task in front of it.
func CheckAllocatable(need int) error {
	const negligible = 32 << 20 // This much fits in the margins that Allocatable leaves.
	if need <= negligible {
		return nil
	}
	free, origin := Allocatable()
	if need > free {
		return fmt.Errorf("needs %s of memory, and there is %s (%s)",
			humanize.IBytes(uint64(need)), humanize.IBytes(uint64(free)), origin)
	}
	return nil
}

// ResidentMemory returns the bytes that this process has resident now, or 0 if that is unknown.
func ResidentMemory() int { return parseKiB(thisSystem().field("proc/self/status", "VmRSS")) }

// PeakMemory returns the most bytes that this process has had resident, or 0 if that is unknown.
// Unlike getrusage, it does not count what the launcher used before it executed this program.
func PeakMemory() int { return parseKiB(thisSystem().field("proc/self/status", "VmHWM")) }
