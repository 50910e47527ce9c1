/* These kernels take a time step with variable density, or in a TTI medium, in two separate stages.
   The first stage finds fluxes, and the second takes their divergence:

     Flux:         flux = b·D⁺ now, along each axis
     TTIFlux:      flux = A·D⁺ u, along each axis, and g = (B − A)·Σ n·D1 u, for u = (p, m)
     DensityStep:  next = 2·now − next + c·Σ D⁻ flux
     TTIStep:      next = 2·now − next + c·Σ (D⁻ flux + D1(n·g))

   Here n is the symmetry axis, g is a wavefield's axial flux, and kinds.go has the rest of the
   notation. The loops assume that every field of which they take a difference has a halo of radius
   cells, and that the buoyancy, stiffness and coupling have a halo of one. fused_step.h does both
   stages in one pass, and must give the same bits. */

/* add_difference adds to sum the CENTRED or STAGGERED first difference at p, along an axis on which
   neighbouring cells are stride words apart. */
INLINE T add_difference(T sum, const float *weights, const float *p, long stride,
                        const int staggered, const int radius) {
  UNROLL for (int k = 1; k <= radius; k++)
    sum = d1_term(sum, SPLAT(weights[k - 1]), load(p + (staggered - k) * stride), load(p + k * stride));
  return sum;
}

INLINE void flux_box(const Job *j, const Box *b, const int dims, const int radius) {
  const Args *a = &j->args;
  EACH_ROW(b, x, y) {
    const float *now = ROW(j, FLUX_NOW, b, x, y);
    const float *buoyancy = ROW(j, FLUX_BUOYANCY, b, x, y);
    EACH_VECTOR(b, z, n) EACH_AXIS(axis, dims) {
      const T derivative = add_difference(SPLAT(0), a->weights[axis], now + z,
                                          STRIDE(*a, FLUX_NOW, axis), STAGGERED, radius);
      store(ROW(j, FLUX_X + axis, b, x, y) + z,
            staggered_flux(load(buoyancy + z), load(buoyancy + z + STRIDE(*a, FLUX_BUOYANCY, axis)),
                           derivative),
            n);
    }
  }
}

/* load_tti_cell returns TTIFlux's coefficients, offset cells along an axis from the cell z of a row. */
INLINE TTICell load_tti_cell(const Job *j, const Box *b, int x, int y, long z, const int axis,
                             const int offset) {
  T v[3];
  UNROLL for (int f = TILTED_BUOYANCY; f <= TILTED_COUPLING; f++)
    v[f - TILTED_BUOYANCY] = load(ROW(j, f, b, x, y) + z + offset * STRIDE(j->args, f, axis));
  return (TTICell){v[0], v[1], v[2]};
}

/* The index u is 0 for the wavefield p, and 1 for m. */
INLINE void tti_flux_box(const Job *j, const Box *b, const int dims, const int radius) {
  const Args *a = &j->args;
  EACH_ROW(b, x, y) EACH_VECTOR(b, z, n) {
    const TTICell here = load_tti_cell(j, b, x, y, z, 2, 0);
    T along_n[2] = {SPLAT(0), SPLAT(0)}; /* These become the derivatives along the symmetry axis. */
    EACH_AXIS(axis, dims) {
      T d[2];
      UNROLL for (int u = 0; u < 2; u++) {
        const float *now = ROW(j, TILTED_NOW_P + u, b, x, y) + z;
        const long stride = STRIDE(*a, TILTED_NOW_P + u, axis);
        const T d1 = add_difference(SPLAT(0), a->centred[axis], now, stride, CENTRED, radius);
        along_n[u] = MAD(load(ROW(j, TILTED_AXIS_X + axis, b, x, y) + z), d1, along_n[u]);
        d[u] = add_difference(SPLAT(0), a->weights[axis], now, stride, STAGGERED, radius);
      }
      const Pair fluxes = tti_fluxes(here, load_tti_cell(j, b, x, y, z, axis, 1), d[0], d[1]);
      store(ROW(j, TILTED_P_FLUX_X + axis, b, x, y) + z, fluxes.p, n);
      store(ROW(j, TILTED_M_FLUX_X + axis, b, x, y) + z, fluxes.m, n);
    }
    const Pair axial = axial_fluxes(here, along_n[0], along_n[1]);
    store(ROW(j, TILTED_AXIAL_P, b, x, y) + z, axial.p, n);
    store(ROW(j, TILTED_AXIAL_M, b, x, y) + z, axial.m, n);
  }
}

/* add_flux_term adds one term of D⁻ flux to sum: that of the flux offset cells away along an axis. */
INLINE T add_flux_term(T sum, const Args *a, const int axis, const int offset, T flux,
                       const int radius) {
  if (offset < -radius || offset >= radius) return sum;
  return offset < 0 ? MAD(SPLAT(a->weights[axis][-offset - 1]), -flux, sum)
                    : MAD(SPLAT(a->weights[axis][offset]), flux, sum);
}

/* add_axial_term adds one term of D1(n·g) to sum: that of the product offset cells away. */
INLINE T add_axial_term(T sum, const Args *a, const int axis, const int offset, T product,
                        const int radius) {
  if (offset < -radius || offset > radius || !offset) return sum;
  return offset < 0 ? MAD(SPLAT(a->centred[axis][-offset - 1]), -product, sum)
                    : MAD(SPLAT(a->centred[axis][offset - 1]), product, sum);
}

/* divergence_step is DensityStep or, if tti is set, TTIStep. Along x and y it adds the terms one at
   a time from the lowest index up, because that is the order in which fused_step.h finds them. */
INLINE void divergence_step(const Job *j, const Box *b, const int tti, const int dims,
                            const int radius) {
  const Args *a = &j->args;
  EACH_ROW(b, x, y) {
    float *next = ROW(j, STEP_NEXT, b, x, y);
    const float *now = ROW(j, STEP_NOW, b, x, y);
    const float *coefficient = ROW(j, STEP_COEFFICIENT, b, x, y);
    EACH_VECTOR(b, z, n) {
      T divergence = SPLAT(0);
      EACH_AXIS_BACK(axis, dims) {
        const long flux_stride = STRIDE(*a, STEP_FLUX_X + axis, axis);
        const long g_stride = STRIDE(*a, STEP_AXIAL_FLUX, axis);
        const long unit_stride = STRIDE(*a, STEP_AXIS_X + axis, axis);
        const float *flux = ROW(j, STEP_FLUX_X + axis, b, x, y) + z;
        const float *g = ROW(j, STEP_AXIAL_FLUX, b, x, y) + z;
        const float *unit = ROW(j, STEP_AXIS_X + axis, b, x, y) + z; /* This is a component of n. */
        if (axis == 2) {
          /* D⁻ at a cell is D⁺ at the cell before. */
          divergence = add_difference(divergence, a->weights[2], flux - 1, 1, STAGGERED, radius);
          if (tti) UNROLL for (int k = 1; k <= radius; k++)
            divergence = d1_term(divergence, SPLAT(a->centred[2][k - 1]),
                                 load(unit - k) * load(g - k), load(unit + k) * load(g + k));
          continue;
        }
        T sum = SPLAT(0);
        UNROLL for (int k = -radius; k <= radius; k++) {
          if (k < radius) sum = add_flux_term(sum, a, axis, k, load(flux + k * flux_stride), radius);
          if (tti)
            sum = add_axial_term(sum, a, axis, k,
                                 load(unit + k * unit_stride) * load(g + k * g_stride), radius);
        }
        divergence += sum;
      }
      store(next + z, leapfrog(load(next + z), load(now + z), load(coefficient + z), divergence), n);
    }
  }
}

INLINE void density_step_box(const Job *j, const Box *b, const int dims, const int radius) {
  divergence_step(j, b, 0, dims, radius);
}

INLINE void tti_step_box(const Job *j, const Box *b, const int dims, const int radius) {
  divergence_step(j, b, 1, dims, radius);
}

SPECIALISE_DIMS(flux)
SPECIALISE_DIMS(tti_flux)
SPECIALISE_DIMS(density_step)
SPECIALISE_DIMS(tti_step)
