// Package native holds what the CUDA and OpenCL bindings share: loading a library at run time,
// releasing its handles, and checking arguments.
package native

/*
#cgo CFLAGS: -std=c11 -Wall -Werror
#cgo LDFLAGS: -ldl
#include <dlfcn.h>

void rtm_gpu_save_signals(void);
void rtm_gpu_restore_signals(void);
*/
import "C"

import (
	_ "embed"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unsafe"
)

// Embedding the header makes the build cache notice its edits in the packages that include it.
//
//go:embed table.h
var _ string

// KeepSignals returns a function that puts back the signal handlers now in place.
// Libraries built on LLVM replace Go's when they start or compile.
//
//	defer native.KeepSignals()()
func KeepSignals() (restore func()) {
	C.rtm_gpu_save_signals()
	return func() { C.rtm_gpu_restore_signals() }
}

// Load opens a shared library, which is never closed, and returns a table of its functions. T must be
// a struct of function pointers, and symbols lists their names in order, separated by spaces.
func Load[T any](path, symbols string) (*T, error) {
	runtime.LockOSThread() // Each thread has its own dlerror.
	defer runtime.UnlockOSThread()
	defer KeepSignals()()

	library := C.dlopen(String[C.char](path), C.RTLD_NOW|C.RTLD_LOCAL)
	if library == nil {
		return nil, errors.New(C.GoString(C.dlerror()))
	}
	table := new(T)
	slots := unsafe.Slice((*unsafe.Pointer)(unsafe.Pointer(table)), unsafe.Sizeof(*table)/unsafe.Sizeof(library))
	for i, name := range strings.Fields(symbols) {
		slots[i] = C.dlsym(library, String[C.char](name))
		if slots[i] == nil {
			return nil, fmt.Errorf("%s lacks the function %s", path, name)
		}
	}
	return table, nil
}

// String returns s as a C string in Go memory, which C may use for the length of one call.
// It is generic because C.char is a different type in each package.
func String[Char ~int8 | ~uint8](s string) *Char {
	return (*Char)(unsafe.Pointer(unsafe.SliceData(append([]byte(s), 0))))
}

// Text returns the C string that a library wrote into b, without the space around it.
func Text(b []byte) string {
	s, _, _ := strings.Cut(string(b), "\x00")
	return strings.TrimSpace(s)
}

// Pointer returns the address of b's first byte.
func Pointer(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }
