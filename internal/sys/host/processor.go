package host

import (
	"cmp"
	"fmt"
	"io/fs"
	"runtime"
)

// Cache returns the bytes of L2 and of L3 cache that fall to one of this process's [Cores]:
// each cache's size over the logical CPUs that share it. A level not reported counts as 512 KiB or 1 MiB.
func Cache() (l2, l3 int) { return live().cache(Cores()[0]) }

func (s system) cache(cpu int) (l2, l3 int) {
	share := map[string]int{}
	dirs, _ := fs.Glob(s, fmt.Sprintf("sys/devices/system/cpu/cpu%d/cache/index*", cpu))
	for _, dir := range dirs {
		if s.text(dir+"/type") != "Instruction" {
			sharers := max(1, len(parseCPUs(s.text(dir+"/shared_cpu_list"))))
			share[s.text(dir+"/level")] = kibibytes(s.text(dir+"/size")) / sharers
		}
	}
	return cmp.Or(share["2"], 512<<10), cmp.Or(share["3"], 1<<20)
}

// Processor returns the CPU's name, or its architecture where the kernel gives no name.
func Processor() string { return live().processor() }

func (s system) processor() string {
	return cmp.Or(s.field("proc/cpuinfo", "model name"), runtime.GOARCH)
}
