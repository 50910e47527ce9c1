/* This is what the CPU and GPU kernels share: the argument block, and the arithmetic of one cell.
   kinds.go gives the equation of each operation and its notation. arguments.go names the fields,
   and constants.h, which must come before this file, repeats those names for C.

   To get the arithmetic, the includer defines
     T             the type of a value: a float, or a vector of floats
     MAD(a, b, c)  the fused multiply-add a*b + c
     INLINE        the qualifiers of an inline function
     UNROLL        the pragma that unrolls a loop

   Nothing but MAD may be fused, and every sum takes its terms and its axes in a fixed order. So a
   cell's value does not depend on the box, the thread or the vector lane that computes it. */

/* View and Args have the layouts of their namesakes in kernel.go, which describes the members. */
typedef struct {
  long base, sx, sy;
} View;

typedef struct {
  View view[FIELDS];
  long stride;
  int lo[3], hi[3], within[2][3];
  int kind, axis, chunk;
  float centre;
  float weights[3][MAX_RADIUS], centred[3][MAX_RADIUS];
  float taps[TAPS];
} Args;

/* CELL is the word of field f's buffer that holds cell (x, y, z). Axes count x = 0, y = 1, z = 2. */
#define CELL(a, f, x, y, z) ((a).view[f].base + (x) * (a).view[f].sx + (y) * (a).view[f].sy + (z))

/* STRIDE is the number of words between neighbouring cells of field f along an axis.
   NORMAL_STRIDE is that along the operation's own axis, the normal of an absorbing boundary. */
#define STRIDE(a, f, axis) ((axis) == 0 ? (a).view[f].sx : (axis) == 1 ? (a).view[f].sy : 1)
#define NORMAL_STRIDE(a, f) STRIDE(a, f, (a).axis)

/* SOURCE_OF is the number of the source whose weights lie at an offset in INJECT_DEPTHS. */
#define SOURCE_OF(offset) ((offset) / DEPTH_WORDS)

/* Pack multiplies a block by PACK_FACTOR, which takes its peak to the largest 16-bit integer, and
   stores the inverse, PACK_SCALE. A block whose peak is too small to invert becomes zero. */
#define PACK_RANGE 32767.0f
#define PACK_FACTOR(peak) ((peak) > 1e-30f ? PACK_RANGE / (peak) : 0.0f)
#define PACK_SCALE(peak) ((peak) * (1.0f / PACK_RANGE))

/* These loop over the axes, without y in 2D. Divergences take the reverse order. */
#define EACH_AXIS(axis, dims) UNROLL for (int axis = 0; axis < 3; axis += (dims) == 2 ? 2 : 1)
#define EACH_AXIS_BACK(axis, dims) UNROLL for (int axis = 2; axis >= 0; axis -= (dims) == 2 ? 2 : 1)

#ifdef T

/* d1_term adds one antisymmetric pair of cells to a first difference. */
INLINE T d1_term(T sum, T weight, T before, T after) { return MAD(weight, after - before, sum); }

/* d2_term adds one symmetric pair of cells to a second difference. */
INLINE T d2_term(T sum, T weight, T before, T after) { return MAD(weight, before + after, sum); }

/* leapfrog is the second-order time step p(t + dt) = 2·p(t) − p(t − dt) + (v·dt)²·∇²p(t). */
INLINE T leapfrog(T past, T now, T coefficient, T laplacian) {
  return MAD(coefficient, laplacian, (now + now) - past);
}

/* midway is a coefficient half a cell forward: the mean of those of the two cells. */
INLINE T midway(T here, T next) { return 0.5f * (here + next); }

/* staggered_flux is the flux midway between two cells: their mean buoyancy times the derivative. */
INLINE T staggered_flux(T buoyancy, T next_buoyancy, T derivative) {
  return midway(buoyancy, next_buoyancy) * derivative;
}

/* SHEAR_FACTOR is the f of the TTI equations, in single precision. */
#define SHEAR_FACTOR ((float)SHEAR_FACTOR_F)

/* Pair holds one value for each of the TTI wavefields. */
typedef struct {
  T p, m;
} Pair;

/* TTICell holds a cell's buoyancy b, stiffness a and coupling τ. */
typedef struct {
  T buoyancy, stiffness, coupling;
} TTICell;

/* tti_fluxes is A·(dp, dm) midway between two cells, where dp and dm are D⁺ of p and m. */
INLINE Pair tti_fluxes(TTICell here, TTICell next, T dp, T dm) {
  const T shear = 0.5f * (1.0f - SHEAR_FACTOR) * (here.buoyancy + next.buoyancy);
  const T coupling = midway(here.coupling, next.coupling);
  const T q = midway(here.stiffness, next.stiffness) * MAD(coupling, dm, dp);
  const Pair fluxes = {MAD(shear, dp, q), MAD(shear, dm, coupling * q)};
  return fluxes;
}

/* axial_fluxes is (B − A)·(dp, dm), where dp and dm are the derivatives along the symmetry axis. */
INLINE Pair axial_fluxes(TTICell here, T dp, T dm) {
  const T q = here.stiffness * MAD(here.coupling, dm, dp);
  const T along = SHEAR_FACTOR * here.buoyancy / (1.0f + here.coupling * here.coupling);
  const T r = along * MAD(-here.coupling, dm, dp);
  const Pair fluxes = {r - q, -here.coupling * (r + q)};
  return fluxes;
}

/* cpml_recursion advances a CPML memory variable, ψ or ζ, by one step of its recursive convolution
   with the layer's damping: memory = b·memory + a·input. */
INLINE T cpml_recursion(T memory, T a, T b, T input) { return MAD(b, memory, a * input); }

#endif
