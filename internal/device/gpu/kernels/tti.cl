/* These kernels take a time step in a TTI medium, with one thread for each cell. TTIFlux stores the fluxes,
   and TTIStep takes their divergence. kinds.go has the notation. The index u is 0 for the wavefield p,
   and 1 for m.

   The launches for neighbouring boxes store some of the same fluxes, and must agree on them. So both kernels
   read the buoyancy wherever it is given, even without the flag VARIABLE_DENSITY. */

/* FLUX is the address of wavefield u's flux along an axis in this thread's cell. */
#define FLUX(u, axis) (ADDRESS(STEP_FLUXES) + (2 * (axis) + (u)) * COMPONENT_STRIDE(a, STEP_FLUXES, FLUX_COMPONENTS))

/* LAYER_MEMORY is the address in this thread's cell of a memory variable of wavefield u, in a layer's field. */
#define LAYER_MEMORY(field, variable, u) \
  (ADDRESS(field) + ((u) * LAYER_VARIABLES + (variable)) * COMPONENT_STRIDE(a, field, LAYER_COMPONENTS))

/* MEMORY is that address in the layer across the axis X, Y or Z that holds the cell, or null if none does. */
#define MEMORY(name, axis, index, variable, u) \
  (IN_LAYER(a, axis, 0, index)   ? LAYER_MEMORY(STEP_LAYER_LOW_##name, variable, u) \
   : IN_LAYER(a, axis, 1, index) ? LAYER_MEMORY(STEP_LAYER_HIGH_##name, variable, u) \
                                 : (GLOBAL float *)0)
#define MEMORY_ALONG(axis, variable, u) \
  ((axis) == 0 ? MEMORY(X, 0, x, variable, u) : (axis) == 1 ? MEMORY(Y, 1, y, variable, u) : MEMORY(Z, 2, z, variable, u))

/* PARTLY_ADD_DIFFERENCE is ADD_DIFFERENCE for a kernel that is short of registers. */
#define PARTLY_ADD_DIFFERENCE(sum, axis, p, stride) \
  UNROLL_PARTLY for (int k = 1; k <= RADIUS; k++) \
    sum = d1_term(sum, a.first[axis][k - 1], (p)[-k * (stride)], (p)[k * (stride)])

/* TTIFlux: flux = b·[(A − β)·g + n·(B − A)·(n·g) + β·ψ], with the gradient g = D1 u + ψ. */
KERNEL(tti_flux, CELL_THREADS) {
  LOCATE_CELL();
  GLOBAL float *fluxes = FLUX(0, 0);
  const long flux_stride = COMPONENT_STRIDE(a, STEP_FLUXES, FLUX_COMPONENTS);
  const int top = a.within[0][2];
  const int depth = a.flags & FREE_SURFACE && z < top ? 2 * top - z : z;
  if (x < a.within[0][0] || x >= a.within[1][0] || y < a.within[0][1] || y >= a.within[1][1] || depth < top ||
      depth >= a.within[1][2]) {
    UNROLL for (int i = 0; i < FLUX_COMPONENTS; i++) fluxes[i * flux_stride] = 0.0f;
    return;
  }
  {
    const int z = depth; /* Above a free surface, a cell takes the fluxes of its mirror image. */
    float psi[2][3]; /* Reading these first frees the registers that the layers' arguments take. */
    EACH_AXIS(axis, DIMS) UNROLL for (int u = 0; u < 2; u++) {
      GLOBAL const float *memory = MEMORY_ALONG(axis, LAYER_PSI, u);
      psi[u][axis] = memory ? *memory : 0.0f;
    }
    const TTICell cell = tti_cell(VALUE(STEP_ANISOTROPY));
    const int tilted = a.flags & TILTED;
    const float n[3] = {tilted ? FIRST_HALF(VALUE(STEP_AXIS_XY)) : 0.0f, tilted ? SECOND_HALF(VALUE(STEP_AXIS_XY)) : 0.0f,
                        tilted ? FIRST_HALF(VALUE(STEP_AXIS_Z)) : 1.0f};
    float g[2][3], along[2] = {0.0f, 0.0f};
    UNROLL for (int u = 0; u < 2; u++) EACH_AXIS(axis, DIMS) {
      GLOBAL const float *now = u ? ADDRESS(STEP_NOW_M) : ADDRESS(STEP_NOW);
      const int stride = STRIDE(a, STEP_NOW, axis);
      float d1 = 0.0f;
      PARTLY_ADD_DIFFERENCE(d1, axis, now, stride);
      g[u][axis] = (axis == 2 ? PROFILE(PROFILE_INVERSE_HEIGHT, z) * d1 : d1) + psi[u][axis];
      along[u] = MAD(n[axis], g[u][axis], along[u]);
    }
    const float s = HAS(STEP_ROOT_BUOYANCY) ? VALUE(STEP_ROOT_BUOYANCY) : 1.0f;
    UNROLL for (int u = 0; u < 2; u++) {
      const float axial = times_matrix(cell.along, u, along[0], along[1], 0.0f);
      EACH_AXIS(axis, DIMS) {
        const float flux = times_matrix(cell.across, u, g[0][axis], g[1][axis], n[axis] * axial);
        fluxes[(2 * axis + u) * flux_stride] = s * s * MAD(ISOTROPIC(u) * PROFILE(PROFILE_OWN, z), psi[u][axis], flux);
      }
    }
  }
}

/* TTIStep: next = 2·now − next + (c/b)·Σ (X + ζ), with X = β·L u + D1 flux. */
KERNEL(tti_step, CELL_THREADS) {
  LOCATE_CELL();
  /* Finding every ζ first leaves the stencils the registers that the layers' arguments took. */
  GLOBAL float *zeta[3][2];
  float damping[3][2];
  EACH_AXIS(axis, DIMS) UNROLL for (int i = 0; i < 2; i++) {
    zeta[axis][i] = MEMORY_ALONG(axis, LAYER_ZETA, i);
    damping[axis][i] = PROFILE(PROFILE_CPML + 2 * axis + i, axis == 0 ? x : axis == 1 ? y : z);
  }

  const float root_buoyancy = HAS(STEP_ROOT_BUOYANCY) ? VALUE(STEP_ROOT_BUOYANCY) : 1.0f;
  float forces[2] = {0.0f, 0.0f};
  EACH_AXIS(axis, DIMS) {
    float pairs[2];
    PAIR_SUM(pairs[0], STEP_NOW, axis, HAS(STEP_ROOT_BUOYANCY));
    PAIR_SUM(pairs[1], STEP_NOW_M, axis, HAS(STEP_ROOT_BUOYANCY));
    UNROLL for (int u = 0; u < 2; u++) {
      GLOBAL const float *flux = FLUX(u, axis);
      const int stride = STRIDE(a, STEP_FLUXES, axis);
      float divergence = 0.0f;
      PARTLY_ADD_DIFFERENCE(divergence, axis, flux, stride);
      if (axis == 2) divergence *= PROFILE(PROFILE_INVERSE_HEIGHT, z);
      const float force = MAD(ISOTROPIC(u) * root_buoyancy, pairs[u], divergence);
      forces[u] += force;
      if (zeta[axis][u])
        forces[u] += *zeta[axis][u] = cpml_recursion(*zeta[axis][u], damping[axis][0], damping[axis][1], force);
    }
  }

  const float c = VALUE(STEP_COEFFICIENT) / (root_buoyancy * root_buoyancy), own = PROFILE(PROFILE_OWN, z);
  const float m = VALUE(STEP_NOW_M), kappa = SECOND_HALF(VALUE(STEP_AXIS_Z));
  VALUE(STEP_NEXT) = leapfrog(VALUE(STEP_NEXT), VALUE(STEP_NOW), own, c, forces[0]);
  VALUE(STEP_NEXT_M) = damp_slow_wave(leapfrog(VALUE(STEP_NEXT_M), m, own, c, forces[1]), m, own, kappa);
}
