/* DensityStep is the leapfrog step with a variable buoyancy b = s²:

     next = 2·now − next + (c/b)·L now        (L u)ᵢ = Σⱼ wᵢⱼ·sᵢ·sⱼ·(uⱼ − uᵢ)

   The loops assume that now and s have a halo of radius cells around the box. */

/* pair_sum returns the part of (L u)/s that lies along an axis, for the vector at now. The vectors of s and of
   the first profile lie at root_buoyancy and profiles. */
INLINE T pair_sum(const Args *a, const float *now, const float *root_buoyancy, const float *profiles,
                  const int axis, const int radius) {
  T w[2 * MAX_RADIUS + 1] = {0}, s[2 * MAX_RADIUS + 1], v[2 * MAX_RADIUS + 1];
  if (axis == 2) load_depth_weights(w, a, profiles, radius);
  else UNROLL for (int k = 1; k <= radius; k++) w[radius - k] = w[radius + k] = SPLAT(a->second[axis][k - 1]);
  load_neighbours(s, root_buoyancy, axis, STRIDE(*a, STEP_ROOT_BUOYANCY, axis), radius);
  load_neighbours(v, now, axis, STRIDE(*a, STEP_NOW, axis), radius);
  T sum = SPLAT(0);
  UNROLL for (int k = 0; k <= 2 * radius; k++)
    if (k != radius) sum = density_term(sum, w[k], s[k], v[k], v[radius]);
  return axis == 2 ? sum : load_profile(a, profiles, PROFILE_OWN) * sum;
}

/* pair_sums returns the whole of (L u)/s. */
INLINE T pair_sums(const Args *a, const float *now, const float *root_buoyancy, const float *profiles,
                   const int dims, const int radius) {
  T sum = SPLAT(0);
  EACH_AXIS(axis, dims) sum += pair_sum(a, now, root_buoyancy, profiles, axis, radius);
  return sum;
}

INLINE void density_step_box(const Job *j, const Box *b, const int dims, const int radius) {
  const Args *a = &j->args;
  /* Neighbouring planes take turns, so that they find their stencils along x in the first-level cache. */
  for (int first = b->lo[0]; first < b->hi[0]; first += PLANES)
    for (int y = b->lo[1]; y < b->hi[1]; y++)
      for (int x = first; x < first + PLANES && x < b->hi[0]; x++) {
        float *next = ROW(j, STEP_NEXT, b, x, y);
        const float *now = ROW(j, STEP_NOW, b, x, y);
        const float *coefficient = ROW(j, STEP_COEFFICIENT, b, x, y);
        const float *s = ROW(j, STEP_ROOT_BUOYANCY, b, x, y);
        EACH_VECTOR(b, z, n) {
          prefetch_l2(next + z + next_row(a, STEP_NEXT, 0, dims));
          prefetch_l2(coefficient + z + next_row(a, STEP_COEFFICIENT, 0, dims));
          prefetch_l2(now + z + next_row(a, STEP_NOW, radius, dims));
          prefetch_l2(s + z + next_row(a, STEP_ROOT_BUOYANCY, radius, dims));
          const float *profiles = PROFILES(j, b) + z;
          const T sum = pair_sums(a, now + z, s + z, profiles, dims, radius);
          const T own = load_profile(a, profiles, PROFILE_OWN);
          store(next + z, leapfrog(load(next + z), load(now + z), own, load(coefficient + z), sum / load(s + z)), n);
        }
      }
}

SPECIALISE_DIMS(density_step)
