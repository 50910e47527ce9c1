package host

import (
	"runtime"
	"runtime/debug"
	"sync"
)

// A Claim is one run's request to change settings that belong to the whole process: GOMAXPROCS, the
// garbage collector's memory limit, and the cores that the process may use.
//
// A program may have several runs going at once, and they may end in any order. So the settings
// follow from all the claims that are held, and the last release puts back what the first claim found.
type Claim struct {
	procs int
	// baseline is the bytes that the Go runtime held before the run, and heap the bytes that the run adds.
	baseline, heap int
}

// claims is shared by the process, because the settings that it guards are.
var claims struct {
	sync.Mutex
	held map[*Claim]bool

	// These are the settings from before the first claim. cores is nil unless a claim has changed them.
	procs       int
	memoryLimit int64
	cores       []int
}

// NewClaim returns a claim that changes nothing yet. It must be released.
func NewClaim() *Claim {
	claims.Lock()
	defer claims.Unlock()
	if len(claims.held) == 0 {
		claims.held = map[*Claim]bool{}
		claims.procs = runtime.GOMAXPROCS(0)
		claims.memoryLimit = debug.SetMemoryLimit(-1)
	}
	c := new(Claim)
	claims.held[c] = true
	return c
}

// RaiseProcs makes GOMAXPROCS at least n.
func (c *Claim) RaiseProcs(n int) {
	claims.Lock()
	defer claims.Unlock()
	c.procs = n
	applyClaims()
}

// LimitHeap has the garbage collector keep the Go runtime within the bytes that it held before the
// run, such as a calling program's data, plus the heap of this run and of any others.
func (c *Claim) LimitHeap(baseline, heap int) {
	claims.Lock()
	defer claims.Unlock()
	c.baseline, c.heap = baseline, heap
	applyClaims()
}

// Bind confines the process to those cores.
func (c *Claim) Bind(cores []int) error {
	claims.Lock()
	defer claims.Unlock()
	if claims.cores == nil {
		claims.cores = Cores()
	}
	return bind(cores)
}

// Release gives up the claim.
func (c *Claim) Release() error {
	claims.Lock()
	defer claims.Unlock()
	delete(claims.held, c)
	var err error
	if len(claims.held) == 0 && claims.cores != nil {
		err = bind(claims.cores)
		claims.cores = nil
	}
	applyClaims()
	return err
}

// applyClaims brings the Go runtime's settings in line with the claims that are held.
func applyClaims() {
	procs, baseline, heap := claims.procs, 0, 0
	for c := range claims.held {
		procs = max(procs, c.procs)
		baseline = max(baseline, c.baseline)
		heap += c.heap
	}
	if heap > 0 {
		debug.SetMemoryLimit(int64(baseline + heap))
	} else {
		debug.SetMemoryLimit(claims.memoryLimit)
	}

	if procs == runtime.GOMAXPROCS(0) {
		return
	}
	if procs == claims.procs {
		// Setting a number stops the runtime from following the container's CPU limit, so the
		// default is preferred whenever it gives the number that was found.
		runtime.SetDefaultGOMAXPROCS()
	}
	if procs != runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(procs)
	}
}
