//go:build !cgo

package opencl

import _ "rtm.example/rtm/internal/needcgo" // It says that a C compiler is needed.
