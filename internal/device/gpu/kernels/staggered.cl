/* These kernels take a time step with variable density, or in a TTI medium, with one thread for each
   cell. The first stage, Flux and AxialFlux, finds fluxes. The second, DensityStep or TTIStep, takes
   their divergence. kinds.go has the notation.

   The kernels assume that every field of which they take a difference has a halo of RADIUS cells,
   and that the stiffness has a halo of one. */

/* Flux: flux = stiffness·D⁺ now, along each axis. */
KERNEL(flux, CELL_THREADS) {
  LOCATE_CELL();
  float fluxes[3];
  EACH_AXIS(axis, DIMS) {
    float derivative = 0.0f;
    ADD_DIFFERENCE(derivative, a.weights[axis], ADDRESS(FLUX_NOW), STRIDE(a, FLUX_NOW, axis), STAGGERED);
    fluxes[axis] = staggered_flux(
        VALUE(FLUX_STIFFNESS),
        BUFFER(FLUX_STIFFNESS)[WORD(FLUX_STIFFNESS) + STRIDE(a, FLUX_STIFFNESS, axis)], derivative);
  }
  EACH_AXIS(axis, DIMS) *COMPONENT(FLUX, axis) = fluxes[axis];
}

/* ADD_AXIAL_DERIVATIVE adds to sum a field's derivative along the symmetry axis n: Σ n·D1 field. */
#define ADD_AXIAL_DERIVATIVE(sum, field) \
  EACH_AXIS(axis, DIMS) { \
    float d1 = 0.0f; \
    ADD_DIFFERENCE(d1, a.centred[axis], ADDRESS(field), STRIDE(a, field, axis), CENTRED); \
    sum = MAD(*COMPONENT(AXIAL_AXIS, axis), d1, sum); \
  }

/* AxialFlux: the axial fluxes of p and m are pp·p′ + pm·m′ and pm·p′ + mm·m′, where p′ and m′ are the
   wavefields' derivatives along the symmetry axis. */
KERNEL(axial_flux, CELL_THREADS) {
  LOCATE_CELL();
  float dp = 0.0f;
  float dm = 0.0f;
  ADD_AXIAL_DERIVATIVE(dp, AXIAL_NOW_P);
  ADD_AXIAL_DERIVATIVE(dm, AXIAL_NOW_M);
  const float pp = VALUE(AXIAL_PP);
  const float pm = VALUE(AXIAL_PM);
  const float mm = VALUE(AXIAL_MM);
  VALUE(AXIAL_FLUX_P) = weighted_sum(pp, dp, pm, dm);
  VALUE(AXIAL_FLUX_M) = weighted_sum(pm, dp, mm, dm);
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

/* AMD's cards have too few scalar registers for all of a stencil's weights and offsets at once. */
#ifdef __AMDGCN__
#define UNROLL_PARTLY _Pragma("unroll 2")
#else
#define UNROLL_PARTLY UNROLL
#endif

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
