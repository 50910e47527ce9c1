package kernel

// This file names the arguments of every operation, for Go, C and the GPU alike. Each name is an
// index into the operation's fields, as in
//
//	device.Fields{kernel.To: a, kernel.From: b}
//
// The kernels rely on the order in three ways. The X, Y and Z of a vector are consecutive, so that
// FluxX + axis is the flux along that axis. So are the P and M of TTIFlux's wavefields, and
// the buoyancy, stiffness and coupling. And a CPML operation's profile is its last argument.
//
// The C sources write StepNext as STEP_NEXT. After a change here, run go generate.

// These are the arguments of Copy, Interpolate, Pack and Unpack. Zero and Mirror take only To.
const (
	To = iota
	From
)

// These are the arguments of the leapfrog steps. AcousticStep and Triad take the first three,
// DensityStep also takes the fluxes, and TTIStep takes them all.
const (
	StepNext = iota
	StepNow
	StepCoefficient
	StepFluxX
	StepFluxY
	StepFluxZ
	StepAxialFlux
	StepAxisX
	StepAxisY
	StepAxisZ
)

// These are the arguments of CPMLPsi. PsiMemory is ψ. The damping profile has two rows, which are
// indexed by the position along the operation's axis: x = 0 holds a, and x = 1 holds b.
const (
	PsiMemory = iota
	PsiNow
	PsiProfile
)

// These are the arguments of CPMLZeta. ZetaMemory is ζ, and the profile is that of CPMLPsi.
const (
	ZetaNext = iota
	ZetaNow
	ZetaCoefficient
	ZetaPsi
	ZetaMemory
	ZetaProfile
)

// These are the arguments of Flux.
const (
	FluxX = iota
	FluxY
	FluxZ
	FluxNow
	FluxBuoyancy
)

// These are the arguments of TTIFlux: the fluxes of p and of m, their axial fluxes, the two
// wavefields, the coefficients, and the unit vector of the symmetry axis.
const (
	TiltedPFluxX = iota
	TiltedPFluxY
	TiltedPFluxZ
	TiltedMFluxX
	TiltedMFluxY
	TiltedMFluxZ
	TiltedAxialP
	TiltedAxialM
	TiltedNowP
	TiltedNowM
	TiltedBuoyancy
	TiltedStiffness
	TiltedCoupling
	TiltedAxisX
	TiltedAxisY
	TiltedAxisZ
)

// These are the arguments of FusedStep. Without TTI it takes only the first four.
const (
	FusedNextP = iota
	FusedNowP
	FusedCoefficient
	FusedBuoyancy
	FusedStiffness
	FusedCoupling
	FusedNextM
	FusedNowM
	FusedAxisX
	FusedAxisY
	FusedAxisZ
)

// These are the arguments of SecondDifference.
const (
	DifferenceResult = iota
	DifferenceNow
	DifferenceNext
)

// These are the arguments of Correlate.
const (
	CorrelateImage = iota
	CorrelateSource
	CorrelateReceiver
)

// These are the arguments of CorrelateGradient. GradientLines is a table of integers with two rows,
// a and b, laid out like a CPML profile. Row (x, y) of the wavefields adds to row (a[x], b[y]) of
// the gradients, unless either number is negative.
const (
	GradientX = iota
	GradientY
	GradientZ
	GradientSource
	GradientReceiver
	GradientLines
)

// These are the arguments of Inject. Its tables list the sources by the cells that they touch, so
// that each cell adds its sources in a fixed order and no two threads write the same cell.
const (
	InjectNext = iota
	InjectCoefficient
	// InjectAmplitudes holds each source's amplitude at this time step.
	InjectAmplitudes
	// InjectRows holds the number of the first strip of each row (x, y). A row's strips end
	// where those of the next row begin.
	InjectRows
	// InjectStrips holds the strips, which are runs of Taps cells in one row. A strip's entries
	// end where those of the next strip begin.
	InjectStrips
	// InjectEntries holds one entry for each term of each source that touches each strip.
	InjectEntries
	// InjectDepths holds, for each term of each source, Taps zeros and then its Taps vertical weights,
	// and ends in Taps zeros. The zeros let a strip overlap a source's cells only in part.
	InjectDepths
)

const (
	// InjectTerms is the most terms that a source has. Each is a horizontal weight times a vertical one.
	InjectTerms = 2
	// DepthWords is the size of one source in InjectDepths.
	DepthWords = InjectTerms * 2 * Taps
)

// These are the arguments of Sample. SampleProbes holds one probe for each receiver.
const (
	SampleValues = iota
	SampleNow
	SampleProbes
)

// These are the words of a strip: the integer z of its first cell, and the integer number of its
// first entry. StripWords is its size.
const (
	StripTop = iota
	StripFirstEntry
	StripWords
)

// These are the words of an entry: the integer offset in InjectDepths of the vertical weight of the
// strip's first cell, and the source's horizontal weight in that row. EntryWords is its size.
const (
	EntryOffset = iota
	EntryWeight
	EntryWords
)

// These are the offsets in a probe of the integer first cell on each axis, the integer number of
// cells on each axis, and the Taps weights of each axis. ProbeWords is its size.
const (
	ProbeFirst   = 0
	ProbeCount   = 3
	ProbeWeights = 6
	ProbeWords   = ProbeWeights + 3*Taps
)

const (
	// Fields is the most fields that an operation takes.
	Fields = 16
	// MaxRadius is the half-width, in cells, of the widest stencil.
	MaxRadius = 8
	// Taps is the length of an interpolator, in space or in time.
	Taps = 8

	// Block is the number of cells that Pack codes together. Blocks start at multiples of it in z.
	Block = 16
	// PackedBits is the size of an integer in a packed block.
	PackedBits = 16
	// BlockWords is the size of a packed block: a float32 scale, and then the integers.
	BlockWords = 1 + Block*PackedBits/32
)
