/* This is the first half of TTIStep, which finds the fluxes of one row. tti_step.h has the second half,
   and describes the whole. The index u is 0 for the wavefield p, and 1 for m. */

#define EACH_WAVE(u) UNROLL for (int u = 0; u < 2; u++)

/* This is the number of words that are kept above and below a row of fluxes along z. */
enum { Z_MARGIN = CACHE_LINE };

/* A Row is where the first half leaves its results for one row. In z_fluxes, the row of m follows that of p
   after z_stride words. In the others, the vectors of p and m alternate. */
typedef struct {
  float *x_fluxes, *y_fluxes, *z_fluxes;
  /* This is β·L u. */
  float *forces;
  long z_stride;
} Row;

/* PAIR is the address of wavefield u's vector z cells down a row in which the two wavefields alternate. */
#define PAIR(row, z, u) ((row) + 2 * (z) + (u) * LANES)

/* A Layer is the part of a row that lies in one layer of the CPML. */
typedef struct {
  /* This is the address of ψ of p at the top of the box, or null if the row is not in the layer. */
  float *memory;
  /* This is the number of words between the memory variables. */
  long stride;
} Layer;

/* layer_at returns the layer across an axis that holds the cell z rows below the top of the box in row (x, y). */
INLINE Layer layer_at(const Job *j, const Box *b, const int axis, int x, int y, int z) {
  const int index = axis == 0 ? x : axis == 1 ? y : b->lo[2] + z;
  UNROLL for (int side = 0; side < 2; side++) {
    const int f = STEP_LAYER_LOW_X + 2 * axis + side;
    if (IN_LAYER(j->args, axis, side, index))
      return (Layer){ROW(j, f, b, x, y), (unsigned long)j->args.view[f].sy / LAYER_COMPONENTS};
  }
  return (Layer){0};
}

/* MEMORY is the address of a memory variable of wavefield u, z cells below the top of the box. */
#define MEMORY(layer, variable, u, z) ((layer).memory + ((u) * LAYER_VARIABLES + (variable)) * (layer).stride + (z))

/* NEXT_ROW is the number of words from a memory variable to the same one in the next row along y. */
#define NEXT_ROW(layer) (LAYER_COMPONENTS * (layer).stride)

/* reload_args returns a, and makes the compiler load its members anew. Otherwise it would keep the
   weights of all the axes in registers, and spill everything else. */
INLINE const Args *reload_args(const Args *a) {
  __asm__ volatile("" : "+r"(a));
  return a;
}

/* differentiate sets gradient[axis] to D1 of one wavefield's vector at now, and returns its Laplacian
   if that is wanted. */
INLINE T differentiate(T *gradient, const Args *a, const float *now, const float *profiles,
                       const int with_laplacian, const int dims, const int radius) {
  T v[2 * MAX_RADIUS + 1], w[2 * MAX_RADIUS + 1] = {0};
  T laplacian = SPLAT(0);
  EACH_AXIS(axis, dims) {
    load_neighbours(v, now, axis, STRIDE(*a, STEP_NOW, axis), radius);
    gradient[axis] = first_difference(a->first[axis], v, radius);
    if (with_laplacian && axis < 2) laplacian = add_second_difference(laplacian, a, axis, v, radius);
  }
  gradient[2] *= load_profile(a, profiles, PROFILE_INVERSE_HEIGHT);
  if (!with_laplacian) return laplacian;
  load_depth_weights(w, a, profiles, radius);
  return MAD(load_profile(a, profiles, PROFILE_OWN), laplacian, depth_difference(w, v, radius));
}

/* anisotropic_fluxes sets flux[u][axis] to (A − β)·g + n·(B − A)·(n·g), for the gradients g[u][axis]. */
INLINE void anisotropic_fluxes(T flux[2][3], T g[2][3], const Args *a, const float *anisotropy,
                               const float *axis_xy, const float *axis_z, const int dims) {
  const TTICell cell = tti_cell(load(anisotropy));
  if (!(a->flags & TILTED)) {
    EACH_WAVE(u) EACH_AXIS(axis, dims) {
      const T axial = axis == 2 ? times_matrix(cell.along, u, g[0][2], g[1][2], SPLAT(0)) : (T)SPLAT(0);
      flux[u][axis] = times_matrix(cell.across, u, g[0][axis], g[1][axis], axial);
    }
    return;
  }
  const T n[3] = {FIRST_HALF(load(axis_xy)), SECOND_HALF(load(axis_xy)), FIRST_HALF(load(axis_z))};
  T along[2];
  EACH_WAVE(u) {
    along[u] = MAD(n[0], g[u][0], n[2] * g[u][2]);
    if (dims == 3) along[u] = MAD(n[1], g[u][1], along[u]);
  }
  EACH_WAVE(u) {
    const T axial = times_matrix(cell.along, u, along[0], along[1], SPLAT(0));
    EACH_AXIS(axis, dims) flux[u][axis] = times_matrix(cell.across, u, g[0][axis], g[1][axis], n[axis] * axial);
  }
}

/* row_fluxes finds the fluxes of row (x, y), in the vectors from first up to end cells below the top of the box.
   With with_forces it also finds β·L u. */
INLINE void row_fluxes(Row out, const Job *j, const Box *b, int x, int y, int first, int end,
                       const int with_forces, const int dims, const int radius) {
  const float *now[2] = {ROW(j, STEP_NOW, b, x, y), ROW(j, STEP_NOW_M, b, x, y)};
  const float *anisotropy = ROW(j, STEP_ANISOTROPY, b, x, y);
  const float *axis_xy = ROW(j, STEP_AXIS_XY, b, x, y), *axis_z = ROW(j, STEP_AXIS_Z, b, x, y);
  const float *profiles = PROFILES(j, b);
  Layer layers[3] = {layer_at(j, b, 0, x, y, 0), dims == 3 ? layer_at(j, b, 1, x, y, 0) : (Layer){0}};

  for (int z = first; z < end; z += LANES) {
    const Args *a = reload_args(&j->args);
    EACH_WAVE(u) prefetch_l2(now[u] + z + next_row(a, STEP_NOW, radius, dims));
    if (dims == 3) EACH_WAVE(u) {
      prefetch_l2(now[u] + z + radius * a->view[STEP_NOW].sy + next_row(a, STEP_NOW, 0, dims));
      prefetch_l2(now[u] + z + next_row(a, STEP_NOW, -radius, dims));
    }
    prefetch_l2(anisotropy + z + next_row(a, STEP_ANISOTROPY, 0, dims));
    prefetch_l2(axis_z + z + next_row(a, STEP_AXIS_Z, 0, dims));
    if (a->flags & TILTED) prefetch_l2(axis_xy + z + next_row(a, STEP_AXIS_XY, 0, dims));

    T g[2][3], psi[2][3], flux[2][3];
    EACH_WAVE(u) {
      const T laplacian = differentiate(g[u], a, now[u] + z, profiles + z, with_forces, dims, radius);
      if (with_forces) store_all(PAIR(out.forces, z, u), ISOTROPIC(u) * laplacian);
    }
    layers[2] = layer_at(j, b, 2, x, y, z);
    EACH_AXIS(axis, dims) EACH_WAVE(u) {
      psi[u][axis] = SPLAT(0);
      if (!layers[axis].memory) continue;
      g[u][axis] += psi[u][axis] = load(MEMORY(layers[axis], LAYER_PSI, u, z));
      prefetch_l2(MEMORY(layers[axis], LAYER_PSI, u, z) + NEXT_ROW(layers[axis]));
    }
    anisotropic_fluxes(flux, g, a, anisotropy + z, axis_xy + z, axis_z + z, dims);
    EACH_AXIS(axis, dims) if (layers[axis].memory) EACH_WAVE(u)
      flux[u][axis] = MAD(ISOTROPIC(u) * load_profile(a, profiles + z, PROFILE_OWN), psi[u][axis], flux[u][axis]);

    if (a->flags & VARIABLE_DENSITY) {
      const float *root_buoyancy = ROW(j, STEP_ROOT_BUOYANCY, b, x, y) + z;
      const T s = load(root_buoyancy);
      prefetch_l2(root_buoyancy + next_row(a, STEP_ROOT_BUOYANCY, radius, dims));
      EACH_WAVE(u) EACH_AXIS(axis, dims) flux[u][axis] *= s * s;
    }
    EACH_WAVE(u) {
      store_all(PAIR(out.x_fluxes, z, u), flux[u][0]);
      if (dims == 3) store_all(PAIR(out.y_fluxes, z, u), flux[u][1]);
      store_all(out.z_fluxes + u * out.z_stride + z, flux[u][2]);
    }
  }
}

/* row_density_forces finds β·L u in row (x, y), where the density varies. */
INLINE void row_density_forces(float *forces, const Job *j, const Box *b, int x, int y, const int dims,
                               const int radius) {
  const float *s = ROW(j, STEP_ROOT_BUOYANCY, b, x, y);
  const float *now[2] = {ROW(j, STEP_NOW, b, x, y), ROW(j, STEP_NOW_M, b, x, y)};
  EACH_VECTOR(b, z, n) for (int u = 0; u < 2; u++) {
    const T sum = pair_sums(reload_args(&j->args), now[u] + z, s + z, PROFILES(j, b) + z, dims, radius);
    store_all(PAIR(forces, z, u), ISOTROPIC(u) * load(s + z) * sum);
  }
}
