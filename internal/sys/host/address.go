package host

import (
	"cmp"
	"math"
	"runtime"
	"runtime/debug"
	"strings"
)

// An AddressSpace is the virtual memory that a process has left under ulimit -v and ulimit -d.
// Those limits count all that is mapped, whether it is used or not: the Go runtime's reservations,
// the libraries, and the whole stack of every thread.
type AddressSpace struct {
	// Origin names the tighter limit, such as "ulimit -v". It is "" if neither is set.
	Origin string
	// Free is the number of bytes that can still be mapped.
	Free int
	// Stack is the number of bytes that each new thread maps.
	Stack int
	// Threads counts the running threads, whose stacks are already mapped.
	Threads int
	// Runtime counts the threads that may run Go code at once (GOMAXPROCS). The garbage collector
	// may start that many, however few of them compute.
	Runtime int
}

// Addresses returns this process's address space as it is now.
func Addresses() AddressSpace {
	a := thisSystem().addresses()
	a.Runtime = runtime.GOMAXPROCS(0)
	return a
}

func (s system) addresses() AddressSpace {
	const defaultStack = 2 << 20 // The C library uses this when ulimit -s is unlimited.
	a := AddressSpace{
		Free:    math.MaxInt,
		Stack:   cmp.Or(s.softLimit("Max stack size"), defaultStack),
		Threads: parseCount(s.field("proc/self/status", "Threads")),
	}
	for _, l := range []struct{ origin, limitName, usageField string }{
		{"ulimit -v", "Max address space", "VmSize"},
		{"ulimit -d", "Max data size", "VmData"},
	} {
		limit := s.softLimit(l.limitName)
		free := limit - parseKiB(s.field("proc/self/status", l.usageField))
		if limit > 0 && free < a.Free {
			a.Free = free
			a.Origin = l.origin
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
	const heapArena = 64 << 20 // The Go heap maps this many bytes at a time.
	newThreads := max(max(threads, a.Runtime)+backgroundThreads-a.Threads, 0)
	return max(a.Free-newThreads*a.Stack-heapArena, 0)
}

// FitRuntime keeps the Go runtime within the process's ulimits, which the runtime does not read.
// It lowers the number of threads that the runtime starts, and makes it collect garbage before the
// garbage can fill the address space.
func FitRuntime() {
	procs := runtime.GOMAXPROCS(0)
	fitting, _ := FitThreads(0, procs, 1) // An automatic number is never refused.
	if fitting < procs {
		runtime.GOMAXPROCS(fitting)
	}
	a := Addresses()
	if a.Origin == "" {
		return
	}
	// The heap gets only half of the room, because its mappings have gaps and are never returned.
	const minLimit = 32 << 20
	limit := int64(max(a.Room(1)/2, minLimit))
	current := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(limit, current))
}

// softLimit returns the limit of that name in /proc/self/limits, or 0 if it is unlimited.
func (s system) softLimit(name string) int {
	for line := range strings.Lines(s.text("proc/self/limits")) {
		if values, ok := strings.CutPrefix(line, name); ok {
			soft, _, _ := strings.Cut(strings.TrimSpace(values), " ")
			return parseCount(soft)
		}
	}
	return 0
}
