// Package driver is what the GPU device needs of CUDA or OpenCL. Its sub-packages load each at run time.
//
// Every method may be called from any goroutine, but Free and Close must not overlap other uses of their object.
// Free and Close may be repeated. Closing a context frees whatever was made from it.
package driver

import "time"

// Info describes a device.
type Info struct {
	API  string // "cuda" or "opencl"
	Name string
	GPU  bool
	UUID string // "GPU-..." as NVML prints it, or ""

	Memory, Free, MaxAlloc int // bytes; Free is Memory in OpenCL, which cannot tell, and 0 before a CUDA card is opened

	Units       int // multiprocessors, or compute units
	MaxThreads  int // in one group
	SharedBytes int // of statically declared shared memory in one group
}

// A Context is an open device.
type Context interface {
	Info() Info
	// Build compiles source with denormals flushed to zero. Errors carry the build log.
	// The source tells the two APIs apart by __CUDACC_RTC__ and __OPENCL_VERSION__.
	// CUDA never contracts a*b+c; OpenCL source asks for that with "#pragma OPENCL FP_CONTRACT OFF".
	Build(source string) (Program, error)
	// Alloc returns device memory of undefined content.
	Alloc(bytes int) (Memory, error)
	// Pinned returns host memory of undefined content.
	Pinned(bytes int) (Pinned, error)
	// Queue returns a new queue, of high priority if urgent and the API has priorities.
	Queue(urgent bool) (Queue, error)
	Close() error
}

// A Program is compiled source. It and its kernels last until the context is closed.
type Program interface {
	// Kernel finds a kernel, which in CUDA must be declared extern "C".
	Kernel(name string) (Kernel, error)
}

// A Kernel is opaque. Its signature is (float *f0, float *f1, ..., struct Args a).
type Kernel any

// Memory is a buffer on the device.
type Memory interface {
	Address() uintptr // the CUDA device pointer; 0 in OpenCL
	Free()
}

// Pinned is host memory that the device can copy while the host goes on.
type Pinned interface {
	Bytes() []byte
	Free()
}

// An Event marks a place in a queue, and can be recorded again and again. One never recorded counts as reached.
type Event interface {
	Wait() error // blocks the host until the last Record has been reached
	// Since returns the device's time from another event. Both must be timed, recorded and reached.
	Since(earlier Event) (time.Duration, error)
	Free()
}

// The limits of a Launch.
const (
	MaxArgs    = 1024 // bytes
	MaxBuffers = 16
)

// A Launch is one run of a kernel. It may be changed as soon as Queue.Launch returns.
type Launch struct {
	Kernel          Kernel
	Groups, Threads [3]int   // groups in the grid and threads in a group, each at least 1; index 0 is CUDA's x
	Buffers         []Memory // one for each pointer that the kernel takes; nil passes a null one
	Args            []byte   // the struct passed by value, of exactly its size
}

// A Queue runs its work in order, asynchronously, and independently of other queues.
type Queue interface {
	// Launch allocates nothing and crosses into C once.
	Launch(*Launch) error

	// Write and Read copy any Go memory, after the work already queued, and are done on return.
	Write(dst Memory, offset int, src []byte) error
	Read(dst []byte, src Memory, offset int) error

	// Upload and Download copy asynchronously; at is the offset in the pinned memory.
	Upload(dst Memory, offset int, src Pinned, at, bytes int) error
	Download(dst Pinned, at int, src Memory, offset, bytes int) error

	Event(timed bool) (Event, error)
	Record(Event) error
	After(Event) error // later work in this queue waits for the event's last Record

	Finish() error // blocks until all queued work is done
	Close() error  // finishes first
}
