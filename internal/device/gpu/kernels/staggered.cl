/* These kernels take a time step with variable density, or in a TTI medium, with one thread for each
   cell. The first stage, Flux or TTIFlux, finds fluxes. The second, DensityStep or TTIStep, takes
   their divergence. kinds.go has the notation.

   The kernels assume that every field of which they take a difference has a halo of RADIUS cells,
   and that the buoyancy, stiffness and coupling have a halo of one. */

/* NEXT_VALUE is a field's value in the next cell along an axis. */
#define NEXT_VALUE(field, axis) BUFFER(field)[WORD(field) + STRIDE(a, field, axis)]

/* Flux: flux = b·D⁺ now, along each axis. */
KERNEL(flux, CELL_THREADS) {
  LOCATE_CELL();
  float fluxes[3];
  EACH_AXIS(axis, DIMS) {
    float derivative = 0.0f;
    ADD_DIFFERENCE(derivative, a.weights[axis], ADDRESS(FLUX_NOW), STRIDE(a, FLUX_NOW, axis), STAGGERED);
    fluxes[axis] = staggered_flux(VALUE(FLUX_BUOYANCY), NEXT_VALUE(FLUX_BUOYANCY, axis), derivative);
  }
  EACH_AXIS(axis, DIMS) *COMPONENT(FLUX, axis) = fluxes[axis];
}

/* AMD's cards have too few scalar registers for all of a stencil's weights and offsets at once. */
#ifdef __AMDGCN__
#define UNROLL_PARTLY _Pragma("unroll 2")
#else
#define UNROLL_PARTLY UNROLL
#endif

/* DIFFERENTIATE sets d to D⁺ of a wavefield along an axis. It also adds that axis's term to the
   wavefield's derivative along the symmetry axis n, which is Σ n·D1. */
#define DIFFERENTIATE(d, along_n, field, axis) \
  { \
    GLOBAL const float *u = ADDRESS(field); \
    const int stride = STRIDE(a, field, axis); \
    float d1 = 0.0f; \
    d = 0.0f; \
    UNROLL_PARTLY for (int k = 1; k <= RADIUS; k++) { \
      d = d1_term(d, a.weights[axis][k - 1], u[(1 - k) * stride], u[k * stride]); \
      d1 = d1_term(d1, a.centred[axis][k - 1], u[-k * stride], u[k * stride]); \
    } \
    along_n = MAD(*COMPONENT(TILTED_AXIS, axis), d1, along_n); \
  }

/* TTIFlux: flux = A·D⁺ u along each axis, and axial flux = (B − A)·Σ n·D1 u, for u = (p, m). */
KERNEL(tti_flux, CELL_THREADS) {
  LOCATE_CELL();
  const TTICell here = {VALUE(TILTED_BUOYANCY), VALUE(TILTED_STIFFNESS), VALUE(TILTED_COUPLING)};
  Pair along_n = {0.0f, 0.0f};
  Pair fluxes[3];
  EACH_AXIS(axis, DIMS) {
    Pair d;
    DIFFERENTIATE(d.p, along_n.p, TILTED_NOW_P, axis);
    DIFFERENTIATE(d.m, along_n.m, TILTED_NOW_M, axis);
    const TTICell next = {NEXT_VALUE(TILTED_BUOYANCY, axis), NEXT_VALUE(TILTED_STIFFNESS, axis),
                          NEXT_VALUE(TILTED_COUPLING, axis)};
    fluxes[axis] = tti_fluxes(here, next, d.p, d.m);
  }
  const Pair axial = axial_fluxes(here, along_n.p, along_n.m);
  VALUE(TILTED_AXIAL_P) = axial.p;
  VALUE(TILTED_AXIAL_M) = axial.m;
  EACH_AXIS(axis, DIMS) {
    *COMPONENT(TILTED_P_FLUX, axis) = fluxes[axis].p;
    *COMPONENT(TILTED_M_FLUX, axis) = fluxes[axis].m;
  }
}

/* ADD_FLUX_DIFFERENCE adds to sum D⁻ flux along an axis. D⁻ at a cell is D⁺ at the cell before. */
#define ADD_FLUX_DIFFERENCE(sum, axis) \
  const int stride = STRIDE(a, STEP_FLUX_X + axis, axis); \
  ADD_DIFFERENCE(sum, a.weights[axis], COMPONENT(STEP_FLUX, axis) - stride, stride, STAGGERED)

/* DensityStep: next = 2·now − next + c·Σ D⁻ flux. */
KERNEL(density_step, CELL_THREADS) {
  LOCATE_CELL();
  float divergence = 0.0f;
  EACH_AXIS_BACK(axis, DIMS) { ADD_FLUX_DIFFERENCE(divergence, axis); }
  VALUE(STEP_NEXT) = leapfrog(VALUE(STEP_NEXT), VALUE(STEP_NOW), VALUE(STEP_COEFFICIENT), divergence);
}

/* TTIStep: next = 2·now − next + c·Σ (D⁻ flux + D1(n·g)), where g is the wavefield's axial flux and
   n is the symmetry axis. */
KERNEL(tti_step, CELL_THREADS) {
  LOCATE_CELL();
  GLOBAL const float *g = ADDRESS(STEP_AXIAL_FLUX);
  float divergence = 0.0f;
  EACH_AXIS_BACK(axis, DIMS) {
    ADD_FLUX_DIFFERENCE(divergence, axis);
    GLOBAL const float *n = COMPONENT(STEP_AXIS, axis);
    const int g_stride = STRIDE(a, STEP_AXIAL_FLUX, axis);
    const int n_stride = STRIDE(a, STEP_AXIS_X + axis, axis);
    UNROLL_PARTLY for (int k = 1; k <= RADIUS; k++)
      divergence = d1_term(divergence, a.centred[axis][k - 1], n[-k * n_stride] * g[-k * g_stride],
                           n[k * n_stride] * g[k * g_stride]);
  }
  VALUE(STEP_NEXT) = leapfrog(VALUE(STEP_NEXT), VALUE(STEP_NOW), VALUE(STEP_COEFFICIENT), divergence);
}
