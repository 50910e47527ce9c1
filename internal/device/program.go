package device

import "rtm.example/rtm/grid"

// A Program is a list of operations that a device has compiled, so that a time loop can run it
// many times without preparing it again. A CPU keeps the kernels' arguments and the tiles, and a
// GPU keeps its launches. [Stream.Execute] runs a program on any stream of the same device.
type Program interface {
	// Compile replaces the program by one that does what [Stream.Run] would do with these
	// arguments. It copies them, and reuses the memory of the earlier program. A failure to
	// compile becomes the error of the stream that executes the program.
	Compile(on []grid.Box, ops []Op)
}
