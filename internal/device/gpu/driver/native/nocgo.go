//go:build !cgo

package native

import _ "rtm.example/rtm/internal/needcgo" // It says that a C compiler is needed.
