// Package nvml asks NVIDIA's Management Library (NVML) how a host's GPUs are connected, and how
// much energy they have used. The library comes with the driver, and is loaded at run time.
package nvml

/*
#cgo CFLAGS: -Wall -Werror
#cgo LDFLAGS: -ldl
#include <stdlib.h>
#include "call.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"
)

// libraryName is the name under which the driver installs NVML.
const libraryName = "libnvidia-ml.so.1"

// A library is a session of NVML. NVML counts its sessions, so several may be open at once.
type library struct{ handle unsafe.Pointer }

// open loads NVML and starts a session, which the caller must close.
func open(path string) (library, error) {
	// The text of dlerror belongs to the thread that called dlopen.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	lib := library{C.dlopen(name, C.RTLD_LAZY|C.RTLD_LOCAL)}
	if lib.handle == nil {
		return library{}, errors.New(C.GoString(C.dlerror()))
	}
	if err := lib.check(C.call_init(lib.handle)); err != nil {
		return library{}, err
	}
	return lib, nil
}

// close ends the session. The library's code stays loaded for the next one.
func (lib library) close() { C.call_shutdown(lib.handle) }

// check turns the result of an NVML call into an error.
func (lib library) check(result C.nvmlReturn_t) error {
	if result == C.NVML_SUCCESS {
		return nil
	}
	text := C.GoString(C.call_error_string(lib.handle, result))
	return fmt.Errorf("%s (error %d)", text, result)
}
