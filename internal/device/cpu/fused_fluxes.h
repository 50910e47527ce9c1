/* This is the first stage of FusedStep. fused_step.h has the second, and describes the whole.

   The stage works on a brick of PLANES x planes by ROWS rows, one vector deep. For each wavefield
   and each axis it finds the terms whose differences the second stage will add up:

     the flux         b·D⁺ now, or in a TTI medium A·D⁺ (p, m)
     the axial term   n·g, in a TTI medium, with the axial flux g of staggered.h

   The parameter waves is 1 with density alone. It is 2 in a TTI medium, where the index u is 0 for
   the wavefield p and 1 for m. So an axis has waves² terms: term u is the flux of wavefield u, and
   term AXIAL_TERM + u is its axial term. Within a brick, i counts planes and k counts rows. */

#define ROWS (1 + (dims - 2) * (PLANES - 1)) /* This is PLANES in 3D, and 1 in 2D. */
#define EACH_WAVE(u) UNROLL for (int u = 0; u < waves; u++)

/* WAVE_FIELD(u, NOW) is the argument FUSED_NOW_P or FUSED_NOW_M; so too for NEXT. */
#define WAVE_FIELD(u, field) ((u) ? FUSED_##field##_M : FUSED_##field##_P)

/* This loops over the coefficients that are averaged to the fluxes: the buoyancy, and in a TTI
   medium also the stiffness and the coupling. Coefficient e is the argument FUSED_BUOYANCY + e. */
#define EACH_AVERAGED(e) UNROLL for (int e = 0; e < 2 * waves - 1; e++)

enum {
  AXIAL_TERM = 2,
  FUSED_FIELDS = FUSED_AXIS_Z + 1,
  /* This is how many rows ahead the symmetry axis is prefetched into the first-level cache. */
  ROWS_AHEAD = 2,
  /* This is the number of words that are kept above and below a row of terms along z. */
  Z_MARGIN = CACHE_LINE,
};

typedef struct {
  /* These are the addresses, at the top of the tile, of each row of the brick in each field. After
     them come those of the first rows again, one vector down, which are only prefetched. */
  float *row[PLANES * PLANES + ROWS_AHEAD][FUSED_FIELDS];
  /* Only the planes lo[0] ≤ i < hi[0] and the rows lo[1] ≤ k < hi[1] are computed. */
  int lo[2], hi[2];
} Brick;

/* BRICK_AT is the address in field f of a brick's row (i, k), z cells below the top of the tile. */
#define BRICK_AT(brick, f, i, k, z) ((brick)->row[(i) * ROWS + (k)][f] + (z))

/* XYTerms holds a brick's terms along x and y, indexed by axis, plane, row and term. Until an axial
   term is known, its place holds the wavefield's D1 along that axis. */
typedef T XYTerms[2][PLANES][PLANES][4];

/* ZTerms holds the terms along z of a brick's whole rows, because D⁻ along z spans vectors. */
typedef struct {
  float *words;
  /* This is the number of words that one term of one row takes, with both its margins. */
  long width;
} ZTerms;

/* z_terms_of returns the first term of a row, at the top of the tile. Each row has an extra cache
   line, so that the rows do not compete for the same sets of the cache. */
INLINE float *z_terms_of(const ZTerms *t, int row, const int waves) {
  return t->words + row * (waves * waves * t->width + Z_MARGIN) + Z_MARGIN;
}

INLINE int clamp(int v, int lo, int hi) { return v < lo ? lo : v > hi ? hi : v; }

/* locate_brick sets brick to the one whose first row is (x, y), for the fields in a bit mask. It
   keeps the planes and rows that lie inside the operation's Within, and within halo cells of the
   tile. */
INLINE void locate_brick(Brick *brick, const Job *j, const Box *b, int x, int y, const int halo,
                         const int fields, const int dims) {
  UNROLL for (int f = 0; f < FUSED_FIELDS; f++) {
    if (!(fields >> f & 1)) continue;
    for (int i = 0; i < PLANES; i++)
      UNROLL for (int k = 0; k < ROWS; k++) brick->row[i * ROWS + k][f] = ROW(j, f, b, x + i, y + k);
    UNROLL for (int k = 0; k < ROWS_AHEAD; k++)
      brick->row[PLANES * ROWS + k][f] = brick->row[k][f] + LANES;
  }
  const int origin[2] = {x, y};
  const int tile_lo[2] = {b->first_plane, b->lo[1]};
  const int tile_hi[2] = {b->end_plane, b->hi[1]};
  UNROLL for (int axis = 0; axis < 2; axis++) {
    const int first = j->args.within[0][axis];
    const int end = j->args.within[1][axis];
    const int side = axis ? ROWS : PLANES;
    brick->lo[axis] = clamp(clamp(tile_lo[axis] - halo, first, end) - origin[axis], 0, side);
    brick->hi[axis] = clamp(clamp(tile_hi[axis] + halo, first, end) - origin[axis], 0, side);
  }
}

/* reload_args returns a, and makes the compiler load its members anew. Otherwise it would keep the
   weights of all the axes in registers, and spill everything else. */
INLINE const Args *reload_args(const Args *a) {
  __asm__ volatile("" : "+r"(a));
  return a;
}

/* fluxes_between sets each wavefield's flux midway between two cells, from its derivative D⁺ and
   the averaged coefficients of those cells. */
INLINE void fluxes_between(T *fluxes, const T *here, const T *next, const T *derivatives,
                           const int waves) {
  if (waves == 1) {
    fluxes[0] = staggered_flux(here[0], next[0], derivatives[0]);
    return;
  }
  const Pair pair = tti_fluxes((TTICell){here[0], here[1], here[2]},
                               (TTICell){next[0], next[1], next[2]}, derivatives[0], derivatives[1]);
  fluxes[0] = pair.p;
  fluxes[1] = pair.m;
}

/* line_fluxes finds the fluxes along x or y, and for TTI each wavefield's D1, in that many
   consecutive cells from (i, k) along that axis. Those cells share most of their neighbours. */
INLINE void line_fluxes(XYTerms xy, Prefetcher *ahead, const Args *a, const Brick *brick, int i,
                        int k, long z, const int axis, const int cells, const int waves,
                        const int dims, const int radius) {
  T derivatives[PLANES][2];
  EACH_WAVE(u) {
    const long stride = STRIDE(*a, WAVE_FIELD(u, NOW), axis);
    const float *at = advance(BRICK_AT(brick, WAVE_FIELD(u, NOW), i, k, z), -radius * stride);
    T now[2 * MAX_RADIUS + PLANES];
    prefetch_some(ahead);
    UNROLL for (int c = 0; c < 2 * radius + cells; c++, at = advance(at, stride)) now[c] = load(at);
    UNROLL for (int c = 0; c < cells; c++) {
      T *terms = xy[axis][i + c * !axis][k + c * axis];
      derivatives[c][u] = first_difference(a->weights[axis], now + c, STAGGERED, radius);
      if (waves == 2) terms[AXIAL_TERM + u] = first_difference(a->centred[axis], now + c, CENTRED, radius);
    }
  }

  const float *at[3];
  T averaged[PLANES + 1][3];
  EACH_AVERAGED(e) {
    at[e] = BRICK_AT(brick, FUSED_BUOYANCY + e, i, k, z);
    averaged[0][e] = load(at[e]);
  }
  UNROLL for (int c = 0; c < cells; c++) {
    EACH_AVERAGED(e) {
      at[e] = advance(at[e], STRIDE(*a, FUSED_BUOYANCY + e, axis));
      averaged[c + 1][e] = load(at[e]);
    }
    fluxes_between(xy[axis][i + c * !axis][k + c * axis], averaged[c], averaged[c + 1], derivatives[c],
                   waves);
  }
}

/* row_fluxes finds the fluxes along z of row (i, k), and for TTI its axial terms along every axis.
   line_fluxes must have left D1 along x and y in the axial terms' places. */
INLINE void row_fluxes(XYTerms xy, const ZTerms *zt, Prefetcher *ahead, const Args *a,
                       const Brick *brick, int i, int k, long z, const int waves, const int dims,
                       const int radius) {
  float *z_terms = z_terms_of(zt, i * ROWS + k, waves) + z;
  T along_n[2]; /* These become the derivatives of p and m along the symmetry axis n. */
  T n[3];
  if (waves == 2 && LANES == CACHE_LINE)
    EACH_AXIS(axis, dims) __builtin_prefetch(BRICK_AT(brick, FUSED_AXIS_X + axis, i, k + ROWS_AHEAD, z));
  if (waves == 2) EACH_AXIS(axis, dims) n[axis] = load(BRICK_AT(brick, FUSED_AXIS_X + axis, i, k, z));

  T derivatives[2];
  EACH_WAVE(u) {
    T now[2 * MAX_RADIUS + 1];
    prefetch_some(ahead);
    load_neighbours(now, BRICK_AT(brick, WAVE_FIELD(u, NOW), i, k, z), 2, 1, radius);
    derivatives[u] = first_difference(a->weights[2], now, STAGGERED, radius);
    along_n[u] = SPLAT(0);
    if (waves == 2) EACH_AXIS(axis, dims)
      along_n[u] = MAD(n[axis],
                       axis == 2 ? first_difference(a->centred[2], now, CENTRED, radius)
                                 : xy[axis][i][k][AXIAL_TERM + u],
                       along_n[u]);
  }

  T here[3], below[3], fluxes[2];
  EACH_AVERAGED(e) {
    T v[3];
    load_neighbours(v, BRICK_AT(brick, FUSED_BUOYANCY + e, i, k, z), 2, 1, 1);
    here[e] = v[1];
    below[e] = v[2];
  }
  fluxes_between(fluxes, here, below, derivatives, waves);
  EACH_WAVE(u) store_all(z_terms + u * zt->width, fluxes[u]);
  if (waves == 1) return;

  const Pair axial = axial_fluxes((TTICell){here[0], here[1], here[2]}, along_n[0], along_n[1]);
  EACH_WAVE(u) {
    const T g = u ? axial.m : axial.p;
    UNROLL for (int axis = 0; axis < dims - 1; axis++) xy[axis][i][k][AXIAL_TERM + u] = n[axis] * g;
    store_all(z_terms + (AXIAL_TERM + u) * zt->width, n[2] * g);
  }
}

/* brick_fluxes finds all the terms of a brick's vectors that lie z cells below the top of the tile. */
INLINE void brick_fluxes(XYTerms xy, const ZTerms *zt, Prefetcher *ahead, const Args *args,
                         const Brick *brick, long z, const int waves, const int dims,
                         const int radius) {
  UNROLL for (int axis = 0; axis < dims - 1; axis++) {
    const Args *a = reload_args(args);
    /* A line runs along the axis, and its number is its index on the other horizontal axis. */
    for (int line = brick->lo[!axis]; line < brick->hi[!axis]; line++) {
      if (brick->hi[axis] - brick->lo[axis] == PLANES)
        line_fluxes(xy, ahead, a, brick, axis * line, !axis * line, z, axis, PLANES, waves, dims, radius);
      else
        for (int c = brick->lo[axis]; c < brick->hi[axis]; c++)
          line_fluxes(xy, ahead, a, brick, axis ? line : c, axis ? c : line, z, axis, 1, waves, dims,
                      radius);
    }
  }
  const Args *a = reload_args(args);
  for (int i = brick->lo[0]; i < brick->hi[0]; i++)
    for (int k = brick->lo[1]; k < brick->hi[1]; k++)
      row_fluxes(xy, zt, ahead, a, brick, i, k, z, waves, dims, radius);
}
