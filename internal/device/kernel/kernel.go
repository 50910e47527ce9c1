// Package kernel defines the operations that every device carries out: the time steps of the wave
// equations, the CPML updates, the imaging condition, source injection and receiver sampling.
//
// kinds.go gives the equation of each operation, and arguments.go names the fields that it takes.
// stencil.go has the finite-difference weights and their stability bound. kernel.h has the
// arithmetic that the CPU and GPU kernels share, and constants.h repeats the Go constants for them.
package kernel

import _ "embed" // for Header

//go:generate go test -run TestTheCHeaderRepeatsTheGoConstants -update

// Header is the C text that the CPU and GPU kernels share. Because it is embedded, a package that
// imports this one and includes the same files is rebuilt when they change.
func Header() string { return constantsText + arithmeticText }

var (
	//go:embed constants.h
	constantsText string
	//go:embed kernel.h
	arithmeticText string
)

// A View locates a field in its buffer: cell (x, y, z) is word Base + x·SX + y·SY + z.
type View struct{ Base, SX, SY int64 }

// Args is the argument block of a compiled kernel. Its layout is that of Args in kernel.h.
type Args struct {
	// Views locates each field, in the order that arguments.go gives.
	Views [Fields]View
	// Stride is the operation's integer parameter. See Interpolate, Mirror and FusedStep.
	Stride int64
	// Lo and Hi are the box of cells to compute: Lo ≤ index < Hi.
	Lo, Hi [3]int32
	// Within is the box outside which FusedStep's fluxes are zero, as its Lo and Hi.
	Within [2][3]int32
	Kind   Kind
	// Axis is the normal of the boundary that CPMLPsi and CPMLZeta absorb at.
	Axis int32
	// Chunk is the number of x planes that one GPU work group of AcousticStep updates.
	Chunk int32
	// Centre is the weight of the middle cell in the Laplacian, or in CPMLZeta's D2.
	Centre float32
	// Weights holds the operation's main difference on each axis: D2 for AcousticStep, D1 for
	// CorrelateGradient, and the staggered D⁺ for the operations with density or TTI. CPMLZeta
	// has the D2 of its own axis in Weights[0].
	Weights [3][MaxRadius]float32
	// Centred holds D1 on each axis for the TTI operations, which need it beside D⁺.
	Centred [3][MaxRadius]float32
	// Taps holds Interpolate's weights, Mirror's sign, or the D1 of a CPML operation's axis.
	Taps [Taps]float32
}
