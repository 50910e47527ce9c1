package host

import (
	"math"
	"runtime"
	"runtime/debug"
	"strings"
)

// An AddressSpace is the room that a process has left under ulimit -v and ulimit -d. These count what is mapped,
// whether it is used or not: the Go runtime's reservations, the libraries, and the whole stack of every thread.
type AddressSpace struct {
	Origin  string // the tighter limit, such as "ulimit -v", or "" if neither is set
	Free    int    // bytes that can still be mapped
	Stack   int    // bytes that each new thread maps
	Threads int    // that are running, whose stacks are already mapped
	Runtime int    // threads on which Go code may run at once, the garbage collector's included
}

// Addresses returns this process's address space as it is now.
func Addresses() AddressSpace {
	a := live().addresses()
	a.Runtime = runtime.GOMAXPROCS(0)
	return a
}

func (s system) addresses() AddressSpace {
	const defaultStack = 2 << 20 // of the C library, when ulimit -s is unlimited
	a := AddressSpace{Free: math.MaxInt, Stack: defaultStack, Threads: count(s.field("proc/self/status", "Threads"))}
	if stack := s.softLimit("Max stack size"); stack > 0 {
		a.Stack = stack
	}
	for _, l := range []struct{ origin, name, usage string }{
		{"ulimit -v", "Max address space", "VmSize"},
		{"ulimit -d", "Max data size", "VmData"},
	} {
		limit := s.softLimit(l.name)
		free := limit - kibibytes(s.field("proc/self/status", l.usage))
		if limit > 0 && free < a.Free {
			a.Free, a.Origin = free, l.origin
		}
	}
	return a
}

// Room returns the bytes that the process can still allocate if it computes on that many threads.
// Without a limit it is math.MaxInt.
func (a AddressSpace) Room(threads int) int {
	if a.Origin == "" {
		return math.MaxInt
	}
	const heapStep = 64 << 20 // the Go heap maps this much at a time
	newThreads := max(max(threads, a.Runtime)+backgroundThreads-a.Threads, 0)
	return max(a.Free-newThreads*a.Stack-heapStep, 0)
}

// FitRuntime keeps the Go runtime within the limits of the process, which it knows nothing of. It lowers the threads
// that the runtime starts, and makes it collect garbage before that alone can fill the address space.
func FitRuntime() {
	procs := runtime.GOMAXPROCS(0)
	if fitting, _ := FitThreads(0, procs, 1); fitting < procs { // an automatic number is never refused
		runtime.GOMAXPROCS(fitting)
	}
	a := Addresses()
	if a.Origin == "" {
		return
	}
	const smallest = 32 << 20
	limit := int64(max(a.Room(1)/2, smallest)) // the heap's mappings have gaps, and are never given back
	debug.SetMemoryLimit(min(limit, debug.SetMemoryLimit(-1)))
}

// softLimit returns the resource limit of that name in /proc/self/limits, or 0 if it is unlimited.
func (s system) softLimit(name string) int {
	for line := range strings.Lines(s.text("proc/self/limits")) {
		if values, ok := strings.CutPrefix(line, name); ok {
			soft, _, _ := strings.Cut(strings.TrimSpace(values), " ")
			return count(soft)
		}
	}
	return 0
}
