// Package kernel defines the operations that every device carries out, and
// holds the C text that the CPU and GPU kernels share.
package kernel

import _ "embed" // importing this package makes the build cache follow kernel.h

// Header is kernel.h: the argument block and the arithmetic of each operation.
//
//go:embed kernel.h
var Header string

// A Kind is an operation on fields, listed here in argument order.
// D1 and D2 are the first and second differences along the operation's axis.
// In 2D, fields for the y axis are left out.
// A profile holds a in its row x = 0 and b in x = 1, indexed by position on that axis.
type Kind int32

// The operations. kernel.h repeats this order.
const (
	// Update (next, now, gain) is the leapfrog step: next = 2·now − next + gain·∇²now.
	Update Kind = iota
	// CPMLPsi (ψ, now, profile) advances an absorbing layer's first memory: ψ = b·ψ + a·D1 now.
	CPMLPsi
	// CPMLZeta (next, now, gain, ψ, ζ, profile) adds the layer's terms:
	// ζ = b·ζ + a·(D2 now + D1 ψ), then next += gain·(D1 ψ + ζ).
	CPMLZeta
	// Zero (f) sets f = 0.
	Zero
	// Copy (to, from) sets to = from.
	Copy
	// Blend (to, from) interpolates between frames: to = Σ taps[j]·from[j·stride].
	Blend
	// Correlate (image, s, r) adds s·r to image.
	Correlate
	// Pack (packed, from) codes each block of a row as a scale and Block signed
	// integers of 16 bits. Cells outside the box count as zero, so a box must not be cut inside a block.
	Pack
	// Unpack (to, packed) decodes what Pack wrote.
	Unpack
	// Inject (next, gain, amplitudes, rows, strips, entries, depths) adds point sources. See StripWords for the tables.
	Inject
	// Sample (values, now, probes) reads the field at points.
	// Its box counts probes along x. See ProbeWords for the table.
	Sample
	// Triad (next, now, gain) adds gain·now to next. It moves the bytes of an
	// Update with none of its stencil, and so measures the limit that memory sets.
	Triad
	// Flux (fx, fy, fz, now, stiffness) sets each f = stiffness·D⁺now half a cell
	// further along its axis, with the stiffness averaged to that place.
	Flux
	// Diverge (next, now, gain, fx, fy, fz) is the leapfrog step with Σ D⁻f for the Laplacian.
	// D⁻ is minus the transpose of D⁺.
	Diverge
	// Project (g, h, p, m, nx, ny, nz, α, β, γ) sets (g, h) = (α·p′ + β·m′, β·p′ + γ·m′),
	// where p′ = Σ n·D1 p is the derivative along n.
	Project
	// Spread (next, now, gain, fx, fy, fz, g, nx, ny, nz) is Diverge with Σ D1(n·g) added to the Laplacian.
	Spread
	// Mirror (f) sets f(z) = taps[0]·f(stride − z). Those cells must lie outside its box.
	Mirror
	// Gradient (gx, gy, gz, s, r, lines) adds s·D1 r along each axis to that axis' g, in chosen rows only.
	// lines is a profile of integers: row (x, y) is row (a[x], b[y]) of g, unless either is negative.
	Gradient
	// Sweep (next, now, gain, stiffness) is Flux and then Diverge, with the fluxes kept in cache. With the further
	// fields (next, now, stiffness) of a second wavefield and (nx, ny, nz, α, β, γ), it is Flux, Project and Spread on both.
	// Fluxes are zero outside the operation's Within, or mirrored above it if Stride is 1.
	// Only some devices have it, and a call may hold only one, as its first.
	Sweep
	// Kinds is the number of operations.
	Kinds
)

const (
	// Fields is the most fields that an operation takes.
	Fields = 16
	// MaxRadius is the reach, in cells, of the widest stencil.
	MaxRadius = 8
	// Taps is the length of an interpolator, in space or in time.
	Taps = 8

	// Block is the number of cells that Pack codes together. Blocks start at multiples of it in z.
	Block = 16

	// StripWords is the size of a strip, a run of Taps cells in one row: the integers z and first entry.
	// The rows hold the first strip of each. A row or a strip ends where the next begins. An entry is an
	// integer offset into the depths and a float horizontal weight. The depths
	// hold, for each point, Taps zeros and then its vertical weights, and end in
	// Taps zeros, so that a strip may overlap a point's cells only in part.
	StripWords = 2
	// ProbeWords is the size of a probe: the integer first cell and cell count
	// on each axis, then Taps weights for each axis.
	ProbeWords = 6 + 3*Taps
)

// PackedBits is the size of an integer in a coded block.
const PackedBits = 16

// BlockWords is the size of a coded block: a float32 scale, and then the integers.
const BlockWords = 1 + Block*PackedBits/32

// A View locates a field in its buffer: cell (x, y, z) is word Base + x·SX + y·SY + z.
type View struct{ Base, SX, SY int64 }

// Args is what a compiled kernel receives. Its layout is that of Args in kernel.h.
type Args struct {
	Views   [Fields]View
	Stride  int64 // words between Blend's frames
	Lo, Hi  [3]int32
	Within  [2][3]int32
	Kind    Kind
	Axis    int32
	Chunk   int32                 // x planes that one GPU work group sweeps
	Centre  float32               // weight of the middle cell in the Laplacian, or in D2
	Second  [3][MaxRadius]float32 // weights on each axis, of whichever difference the operation takes
	Centred [3][MaxRadius]float32 // weights of D1 on each axis, where it takes both
	First   [Taps]float32         // weights of D1, or Blend's taps
}
