//go:build !cgo

package needcgo

// This line cannot compile, and the compiler quotes it in its error.
const _ int = "rtm needs cgo and a C compiler: install gcc, and set CGO_ENABLED=1"
