//go:build !cgo

package nvml

import _ "rtm.example/rtm/internal/needcgo" // It says that a C compiler is needed.
