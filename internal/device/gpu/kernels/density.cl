/* DensityStep is the leapfrog step with a variable buoyancy b = s², with one thread for each cell:

     next = 2·now − next + (c/b)·L now        (L u)ᵢ = Σⱼ wᵢⱼ·sᵢ·sⱼ·(uⱼ − uᵢ)

   The kernel assumes that now and s have a halo of RADIUS cells. */

/* AMD's cards have too few scalar registers for all of a stencil's weights and offsets at once. */
#ifdef __AMDGCN__
#define UNROLL_PARTLY _Pragma("unroll 1")
#else
#define UNROLL_PARTLY UNROLL
#endif

/* PAIR_SUM sets sum to the part of (L u)/s that lies along an axis, for the wavefield in a field. If
   variable is 0, it takes s to be 1. */
#define PAIR_SUM(sum, field, axis, variable) \
  { \
    GLOBAL const float *u = ADDRESS(field), *s = ADDRESS(STEP_ROOT_BUOYANCY); \
    const int stride = STRIDE(a, field, axis), s_stride = STRIDE(a, STEP_ROOT_BUOYANCY, axis); \
    sum = 0.0f; \
    UNROLL_PARTLY for (int k = 1; k <= RADIUS; k++) UNROLL for (int side = -1; side <= 1; side += 2) { \
      const float weight = (axis) == 2 ? PROFILE(PROFILE_CENTRE + side * k, z) : a.second[axis][k - 1]; \
      sum = density_term(sum, weight, (variable) ? s[side * k * s_stride] : 1.0f, u[side * k * stride], *u); \
    } \
    if ((axis) < 2) sum *= PROFILE(PROFILE_OWN, z); \
  }

KERNEL(density_step, CELL_THREADS) {
  LOCATE_CELL();
  float total = 0.0f;
  EACH_AXIS(axis, DIMS) {
    float sum;
    PAIR_SUM(sum, STEP_NOW, axis, 1);
    total += sum;
  }
  VALUE(STEP_NEXT) = leapfrog(VALUE(STEP_NEXT), VALUE(STEP_NOW), PROFILE(PROFILE_OWN, z), VALUE(STEP_COEFFICIENT),
                              total / VALUE(STEP_ROOT_BUOYANCY));
}
