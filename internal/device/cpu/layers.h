/* The absorbing layers. kernel.go has their formulas.

   Each is a loop over lines of vectors that share their damping: rows in the layers of x and y,
   and in those of z, where a row is a vector or two, lines across the rows. */

typedef struct {
  float *field[5];
  long pitch[5]; /* words between the vectors of the line */
  int planes;    /* from this line to one that is wanted a while later, in a layer of z */
  T a, b;
} Line;

/* The memories of the layers are long out of cache, and their lines are too short for the hardware to learn.
   This fetches what field f will need, that many cells along the layer's axis, when the next lines have their turn. */
INLINE void foresee(const Args *a, const Line *l, int f, int cells, const int vertical) {
  if (vertical) {
    const float *p = l->field[f] + l->planes * a->view[f].sx;
    later(p), later(p + LANES - 1);
    return;
  }
  const float *p = l->field[f] + STEP(*a, f, !a->axis);
  later(p + cells * ALONG(*a, f));
  if (cells) later(p - cells * ALONG(*a, f));
}

INLINE void slope_vector(const Args *a, const Line *l, int n, const int vertical, const int radius) {
  float *psi = l->field[0];
  T v[2 * MAX_RADIUS + 1];
  foresee(a, l, 0, 0, vertical);
  if (!vertical) foresee(a, l, 1, radius, 0);
  neighbours(v, l->field[1], 2 * vertical, ALONG(*a, 1), radius);
  store(psi, remember(load(psi), l->a, l->b, slope_of(a->first, v, 0, radius)), n);
}

INLINE void absorb_vector(const Args *a, const Line *l, int n, const int vertical, const int radius) {
  float *next = l->field[0], *zeta = l->field[4];
  T v[2 * MAX_RADIUS + 1];
  foresee(a, l, 4, 0, vertical);
  if (!vertical) foresee(a, l, 3, radius, 0);
  neighbours(v, l->field[3], 2 * vertical, ALONG(*a, 3), radius);
  const T dpsi = slope_of(a->first, v, 0, radius);
  neighbours(v, l->field[1], 2 * vertical, ALONG(*a, 1), radius);
  T curve = SPLAT(a->centre) * v[radius];
  UNROLL for (int k = 1; k <= radius; k++) curve = even_term(curve, SPLAT(a->second[0][k - 1]), v[radius - k], v[radius + k]);
  const T memory = remember(load(zeta), l->a, l->b, curve + dpsi), value = MAD(load(l->field[2]), dpsi + memory, load(next));
  store(zeta, memory, n);
  store(next, value, n);
}

/* The line from cell (x, y, z) along an axis, for an operation whose profile follows that many fields. */
INLINE void layer_line(const Job *j, const Box *b, int x, int y, int z, int along, const int fields, const int vertical, const int radius) {
  const Args *a = &j->args;
  const float *profile = j->buffer[fields] + a->view[fields].base + (vertical ? z : a->axis == 0 ? x : y), *decay = profile + a->view[fields].sx;
  Line l = {.planes = j->dims == 2 ? 4 * PLANES : PLANES, .a = vertical ? load(profile) : (T)SPLAT(*profile), .b = vertical ? load(decay) : (T)SPLAT(*decay)};
  UNROLL for (int f = 0; f < fields; f++) l.field[f] = j->buffer[f] + CELL(*a, f, x, y, z), l.pitch[f] = vertical ? STEP(*a, f, along) : LANES;
  for (int left = b->hi[along] - b->lo[along]; left > 0; left -= vertical ? 1 : LANES) {
    const int n = vertical ? b->hi[2] - z : left;
    if (fields == 2) slope_vector(a, &l, n, vertical, radius);
    else absorb_vector(a, &l, n, vertical, radius);
    UNROLL for (int f = 0; f < fields; f++) l.field[f] = walk(l.field[f], l.pitch[f]);
  }
}

/* Lines follow each other along the layer's axis, so that they find most of their neighbours in the first cache. */
INLINE void layer(const Job *j, const Box *b, const int fields, const int vertical, const int radius) {
  const int inner = vertical ? 2 : j->args.axis, outer = vertical ? j->dims == 2 : !inner;
  for (int i = b->lo[outer]; i < b->hi[outer]; i++)
    for (int k = b->lo[inner]; k < b->hi[inner]; k += vertical ? LANES : 1)
      if (vertical) layer_line(j, b, outer ? b->lo[0] : i, outer ? i : b->lo[1], k, !outer, fields, 1, radius);
      else layer_line(j, b, outer ? k : i, outer ? i : k, b->lo[2], 2, fields, 0, radius);
}

INLINE void slope_box(const Job *j, const Box *b, const int vertical, const int radius) { layer(j, b, 2, vertical, radius); }
INLINE void absorb_box(const Job *j, const Box *b, const int vertical, const int radius) { layer(j, b, 5, vertical, radius); }

SPECIALISE(slope, j->args.axis == 2, 1, 0)
SPECIALISE(absorb, j->args.axis == 2, 1, 0)
