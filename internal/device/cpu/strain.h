/* The first stage of Sweep, on a brick of PLANES planes by ROWS rows, a vector deep. It gives for each wavefield
   the flux along each axis and, in anisotropic rock, the axial term n g: waves² terms to an axis. */

enum { NEXT, NOW, INERTIA, STIFFNESS, SHEAR_NEXT, SHEAR_NOW, SHEAR_STIFFNESS, AXIS, ALPHA = AXIS + 3, BETA, GAMMA };

#define ROWS (1 + (dims - 2) * (PLANES - 1))
#define EACH_WAVE(u) UNROLL for (int u = 0; u < waves; u++)
#define OF_WAVE(u, field) ((u) ? SHEAR_##field : field)

/* The cells ahead whose rock is fetched into the first cache. */
enum { CELLS_AHEAD = 2 };

typedef struct {
  float *top[PLANES * PLANES + CELLS_AHEAD][GAMMA + 1]; /* of each row in each field, and then of the first rows a vector down */
  int lo[2], hi[2];                                     /* the planes and rows that count */
} Brick;

#define AT(f, i, k) (s->top[(i) * ROWS + (k)][f] + z)

/* The terms along x and y, by plane and row. Until the axial terms are known, their places hold the centred slopes. */
typedef T Terms[2][PLANES][PLANES][4];

/* The words kept above and below a row of terms. */
enum { RIM = LINE };

/* The terms along z, of whole rows. */
typedef struct {
  float *words;
  long width; /* of one term, from RIM cells above the tile */
} Columns;

/* The extra line staggers the rows in the caches. */
INLINE float *column_of(const Columns *c, int row, const int waves) { return c->words + row * (waves * waves * c->width + RIM) + RIM; }

INLINE int clamp(int v, int lo, int hi) { return v < lo ? lo : v > hi ? hi : v; }

/* Sets s to the brick from cell (x, y), as far as it lies in the domain and within rim cells of the tile, for the fields in a mask. */
INLINE void place(Brick *s, const Job *j, const Box *b, int x, int y, const int rim, const int fields, const int dims) {
  UNROLL for (int f = 0; f <= GAMMA; f++) {
    if (!(fields >> f & 1)) continue;
    for (int i = 0; i < PLANES; i++) UNROLL for (int k = 0; k < ROWS; k++) s->top[i * ROWS + k][f] = ROW(j, f, b, x + i, y + k);
    UNROLL for (int c = 0; c < CELLS_AHEAD; c++) s->top[PLANES * ROWS + c][f] = s->top[c][f] + LANES;
  }
  const int at[2] = {x, y}, lo[2] = {b->first, b->lo[1]}, hi[2] = {b->end, b->hi[1]};
  UNROLL for (int axis = 0; axis < 2; axis++) {
    const int first = j->args.within[0][axis], end = j->args.within[1][axis], side = axis ? ROWS : PLANES;
    s->lo[axis] = clamp(clamp(lo[axis] - rim, first, end) - at[axis], 0, side);
    s->hi[axis] = clamp(clamp(hi[axis] + rim, first, end) - at[axis], 0, side);
  }
}

/* Returns a, and hides that from the compiler. It would keep the weights of all axes in registers, and spill the rest. */
INLINE const Args *afresh(const Args *a) {
  __asm__ volatile("" : "+r"(a));
  return a;
}

/* One wave's fluxes and slopes along x or y, in that many cells from (i, k). They share most of their neighbours. */
INLINE void strain_line(Terms t, const Args *a, const Brick *s, int i, int k, long z, int u, const int axis, const int cells,
                        const int waves, const int dims, const int radius) {
  const long step = STEP(*a, OF_WAVE(u, NOW), axis), stiff_step = STEP(*a, OF_WAVE(u, STIFFNESS), axis);
  const float *p = walk(AT(OF_WAVE(u, NOW), i, k), -radius * step), *q = AT(OF_WAVE(u, STIFFNESS), i, k);
  T v[2 * MAX_RADIUS + PLANES], stiffness[PLANES + 1];
  UNROLL for (int c = 0; c < 2 * radius + cells; c++, p = walk(p, step)) v[c] = load(p);
  UNROLL for (int c = 0; c <= cells; c++, q = walk(q, stiff_step)) stiffness[c] = load(q);
  UNROLL for (int c = 0; c < cells; c++) {
    T *out = t[axis][i + c * !axis][k + c * axis];
    out[u] = half_cell(stiffness[c], stiffness[c + 1], slope_of(a->second[axis], v + c, 1, radius));
    if (waves == 2) out[2 + u] = slope_of(a->centred[axis], v + c, 0, radius);
  }
}

/* The terms along z of cell (i, k), and its axial terms. */
INLINE void strain_cell(Terms t, const Columns *c, Fetcher *due, const Args *a, const Brick *s, int i, int k, long z,
                        const int waves, const int dims, const int radius) {
  float *column = column_of(c, i * ROWS + k, waves) + z;
  T g[2], n[3];
  if (waves == 2 && LANES == LINE) UNROLL for (int f = AXIS; f <= GAMMA; f++) __builtin_prefetch(AT(f, i, k + CELLS_AHEAD));
  if (waves == 2) EACH_AXIS(axis, dims) n[axis] = load(AT(AXIS + axis, i, k));
  EACH_WAVE(u) {
    T v[2 * MAX_RADIUS + 1], stiffness[3];
    fetch(due);
    neighbours(v, AT(OF_WAVE(u, NOW), i, k), 2, 1, radius);
    neighbours(stiffness, AT(OF_WAVE(u, STIFFNESS), i, k), 2, 1, 1);
    put(column + u * c->width, half_cell(stiffness[1], stiffness[2], slope_of(a->second[2], v, 1, radius)));
    g[u] = SPLAT(0);
    if (waves == 2) EACH_AXIS(axis, dims) g[u] = MAD(n[axis], axis == 2 ? slope_of(a->centred[2], v, 0, radius) : t[axis][i][k][2 + u], g[u]);
  }
  if (waves == 2) EACH_WAVE(u) {
    const T mixed = combine(load(AT(ALPHA + u, i, k)), g[0], load(AT(BETA + u, i, k)), g[1]);
    UNROLL for (int axis = 0; axis < dims - 1; axis++) t[axis][i][k][2 + u] = n[axis] * mixed;
    put(column + (2 + u) * c->width, n[2] * mixed);
  }
}

/* Sets the terms of the cells that count, z below the tile's top. */
INLINE void strain(Terms t, const Columns *c, Fetcher *due, const Args *args, const Brick *s, long z, const int waves, const int dims, const int radius) {
  UNROLL for (int axis = 0; axis < dims - 1; axis++) {
    const Args *a = afresh(args);
    for (int line = s->lo[!axis]; line < s->hi[!axis]; line++) EACH_WAVE(u) {
      fetch(due);
      if (s->hi[axis] - s->lo[axis] == PLANES) strain_line(t, a, s, axis * line, !axis * line, z, u, axis, PLANES, waves, dims, radius);
      else for (int i = s->lo[axis]; i < s->hi[axis]; i++) strain_line(t, a, s, axis ? line : i, axis ? i : line, z, u, axis, 1, waves, dims, radius);
    }
  }
  const Args *a = afresh(args);
  for (int i = s->lo[0]; i < s->hi[0]; i++)
    for (int k = s->lo[1]; k < s->hi[1]; k++) strain_cell(t, c, due, a, s, i, k, z, waves, dims, radius);
}
