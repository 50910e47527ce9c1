//go:build !cgo

package mpi

import _ "rtm.example/rtm/internal/needcgo" // It says that a C compiler is needed.
