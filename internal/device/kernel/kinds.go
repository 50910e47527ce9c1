package kernel

// A Kind is an operation on fields. Its comment gives its equation, in these terms:
//
//	now, next  a wavefield at times t and t + dt; next holds time t − dt until it is updated
//	c          the update coefficient: (v·dt)², or (v·dt)²/b with the buoyancy b
//	D1, D2     the centred first and second differences along an axis
//	D⁺, D⁻     the staggered first differences, half a cell forward and back; D⁻ = −(D⁺)ᵀ
//	Σ          a sum over the axes, which in 2D leaves out y and its fields
//
// arguments.go names the fields that each operation takes.
type Kind int32

// These are the operations.
const (
	// AcousticStep is the leapfrog step of the constant-density acoustic wave equation:
	//
	//	next = 2·now − next + c·Σ D2 now
	AcousticStep Kind = iota

	// CPMLPsi advances the first memory variable of a convolutional perfectly matched layer
	// (CPML; Pasalic and McGarry 2010) along the operation's axis. The weights a and b come from
	// the layer's damping profile.
	//
	//	ψ = b·ψ + a·D1 now
	CPMLPsi

	// CPMLZeta advances the CPML's second memory variable, and adds the layer's terms to a
	// wavefield that has had its step. It reads the neighbours of ψ, so CPMLPsi must be complete.
	//
	//	ζ = b·ζ + a·(D2 now + D1 ψ)
	//	next += c·(D1 ψ + ζ)
	CPMLZeta

	// Zero sets to = 0.
	Zero

	// Copy sets to = from.
	Copy

	// Interpolate interpolates in time between Taps fields that lie Stride words apart:
	//
	//	to = Σⱼ taps[j]·from[j·stride]
	Interpolate

	// Correlate adds one time sample to the zero-lag cross-correlation imaging condition
	// (Claerbout 1971):
	//
	//	image += source·receiver
	Correlate

	// Pack compresses a snapshot. It codes each Block cells of a row as one float32 scale and
	// Block signed integers of PackedBits bits. Cells outside the box count as zero, so a box must
	// not be cut inside a block.
	Pack

	// Unpack decodes what Pack wrote.
	Unpack

	// Inject adds point sources, each spread over nearby cells by its interpolation weights:
	//
	//	next += c·Σₚ amplitudeₚ·weightₚ
	Inject

	// Sample interpolates a wavefield at receivers. Its box counts the receivers along x.
	Sample

	// Triad sets next += c·now, like the triad of the STREAM benchmark. It moves the same bytes as
	// AcousticStep with none of its stencil, and so measures the limit that memory bandwidth sets.
	Triad

	// Flux is the first stage of a step with variable density. Along each axis it computes, half a
	// cell forward and with the buoyancy averaged to that place,
	//
	//	flux = b·D⁺ now
	Flux

	// DensityStep is the leapfrog step with variable density. It follows Flux.
	//
	//	next = 2·now − next + c·Σ D⁻ flux
	DensityStep

	// TTIFlux is the first stage of a step in a tilted transversely isotropic (TTI) medium, whose
	// wavefields are u = (p, m). The buoyancy b, the stiffness a and the coupling τ give a matrix
	// across the symmetry axis n, and one along it, with f = ShearFactorF:
	//
	//	A = (1 − f)·b·I + a·(1, τ)ᵀ(1, τ)
	//	B = (1 − f)·b·I + f·b·(1, −τ)ᵀ(1, −τ)/(1 + τ²)
	//
	// It computes both wavefields' fluxes along each axis of the grid, half a cell forward and with
	// b, a and τ each averaged to that place. In the cell itself it computes their extra fluxes along n.
	//
	//	flux = A·D⁺ u
	//	axial flux = (B − A)·Σ n·D1 u
	TTIFlux

	// TTIStep is the leapfrog step of one of the TTI wavefields. It follows TTIFlux.
	//
	//	next = 2·now − next + c·Σ (D⁻ flux + D1(n·axial flux))
	TTIStep

	// Mirror fills the halo above a free surface by the method of images. The cells that it reads
	// must lie outside its box.
	//
	//	to(z) = sign·to(shift − z)
	//
	// A compiled kernel finds the sign in Args.Taps[0], and the shift in Args.Stride.
	Mirror

	// CorrelateGradient is the imaging condition for angle gathers. In the rows that its table
	// selects, and along each axis, it adds
	//
	//	gradient += source·D1 receiver
	CorrelateGradient

	// SecondDifference is the second difference of a wavefield in time, after its step. The result
	// must hold the time level before now.
	//
	//	result = (result − now) + (next − now)
	SecondDifference

	// FusedStep does both stages of a step in one pass, and keeps the fluxes in cache. With the
	// fields of p alone it is Flux and DensityStep. With those of m too it is TTIFlux, and TTIStep
	// on both wavefields. Fluxes are zero outside the operation's Within, except that a
	// free surface mirrors them in its top. A compiled kernel then has an Args.Stride of 1.
	//
	// Only some devices have FusedStep, so it stays the last kind. A list of operations may hold
	// only one, as its first.
	FusedStep
)

// ShearFactorF is f = 1 − vs²/vp² along the symmetry axis of a TTI medium. The P wave's travel
// times hardly depend on it.
const ShearFactorF = 0.85

// String returns the name of the operation's kernel in the C and GPU sources.
func (k Kind) String() string {
	return [...]string{
		AcousticStep:      "acoustic_step",
		CPMLPsi:           "cpml_psi",
		CPMLZeta:          "cpml_zeta",
		Zero:              "zero",
		Copy:              "copy",
		Interpolate:       "interpolate",
		Correlate:         "correlate",
		Pack:              "pack",
		Unpack:            "unpack",
		Inject:            "inject",
		Sample:            "sample",
		Triad:             "triad",
		Flux:              "flux",
		DensityStep:       "density_step",
		TTIFlux:           "tti_flux",
		TTIStep:           "tti_step",
		Mirror:            "mirror",
		CorrelateGradient: "correlate_gradient",
		SecondDifference:  "second_difference",
		FusedStep:         "fused_step",
	}[k]
}
