package host

import (
	"cmp"
	"fmt"
	"io/fs"
	"runtime"
)

// Cache returns the bytes of L2 and of L3 cache for each of this process's [Cores]. That is the
// size of the cache divided by the number of logical CPUs that share it. If the kernel does not
// report them, they count as 512 KiB and 1 MiB.
func Cache() (l2, l3 int) { return thisSystem().cache(Cores()[0]) }

func (s system) cache(cpu int) (l2, l3 int) {
	byLevel := map[string]int{}
	dirs, _ := fs.Glob(s, fmt.Sprintf("sys/devices/system/cpu/cpu%d/cache/index*", cpu))
	for _, dir := range dirs {
		if s.text(dir+"/type") == "Instruction" {
			continue
		}
		sharers := max(1, len(parseCPUs(s.text(dir+"/shared_cpu_list"))))
		byLevel[s.text(dir+"/level")] = parseKiB(s.text(dir+"/size")) / sharers
	}
	return cmp.Or(byLevel["2"], 512<<10), cmp.Or(byLevel["3"], 1<<20)
}

// Processor returns the CPU's name, or its architecture where the kernel gives no name.
func Processor() string { return thisSystem().processor() }

func (s system) processor() string {
	return cmp.Or(s.field("proc/cpuinfo", "model name"), runtime.GOARCH)
}
