/* The kernels of one instruction set. The includer defines RUNNER, LANES,
   PLANES, MAD and SPLAT, STORE_FIRST if it has a masked store, and SHIFT if it can join two vectors. */

#include "vector.h"

#include "cells.h"
#include "fetch.h"
#include "layers.h"
#include "lines.h"
#include "points.h"
#include "rock.h"
#include "strain.h"
#include "sweep.h"
#include "wave.h"

/* Denormals are a hundred times slower, and the fringe of a wavefield is full of them. */
#ifdef __x86_64__
#define FLUSH_DENORMALS 0x8040
INLINE unsigned long float_mode(void) { return _mm_getcsr(); }
INLINE void set_float_mode(unsigned long mode) { _mm_setcsr(mode); }
#else
#define FLUSH_DENORMALS (1 << 24)
INLINE unsigned long float_mode(void) {
  unsigned long mode;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
INLINE void set_float_mode(unsigned long mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#endif

static void (*const operations[])(const Job *, const Box *) = {
    [UPDATE] = update, [SLOPE] = slope, [ABSORB] = absorb, [ZERO] = zero, [COPY] = copy, [BLEND] = blend,
    [CORRELATE] = triad, [PACK] = pack, [UNPACK] = unpack, [INJECT] = inject, [SAMPLE] = sample, [TRIAD] = triad,
    [FLUX] = flux, [DIVERGE] = diverge, [PROJECT] = project, [SPREAD] = spread, [MIRROR] = mirror,
    [GRADIENT] = gradient, [SWEEP] = sweep,
};

/* The cells of a plane that each job takes at a time. */
enum { CHUNK = 3072 };

/* These make b no larger than a range or a job's box, and report whether any of it is left. */
INLINE int narrow(Box *b, int axis, int lo, int hi) {
  if (lo > b->lo[axis]) b->lo[axis] = lo;
  if (hi < b->hi[axis]) b->hi[axis] = hi;
  return b->lo[axis] < b->hi[axis];
}
INLINE int clip(Box *b, const Job *j) {
  return narrow(b, 0, j->args.lo[0], j->args.hi[0]) && narrow(b, 1, j->args.lo[1], j->args.hi[1]) && narrow(b, 2, j->args.lo[2], j->args.hi[2]);
}

/* Goes through the tile a few planes and rows at a time, so later jobs find their cells in cache. */
void RUNNER(const Job *jobs, int count, const Box *tile) {
  const unsigned long mode = float_mode();
  set_float_mode(mode | FLUSH_DENORMALS);
  const Job *own[count];
  Box boxes[count];
  const int ny = tile->hi[1] - tile->lo[1], nz = tile->hi[2] - tile->lo[2];
  int n = 0, rows = 1 + CHUNK / nz;
  for (int i = 0; i < count; i++) {
    own[n] = jobs + i, boxes[n] = *tile;
    if (!clip(boxes + n, own[n])) continue;
    if (own[n]->args.kind == SWEEP) rows = ny;
    boxes[n].first = boxes[n].lo[0], boxes[n].end = boxes[n].hi[0], n++;
  }
  const int planes = PLANES * (1 + CHUNK / (ny * nz));
  for (int x = tile->lo[0]; x < tile->hi[0]; x += planes)
    for (int y = tile->lo[1]; y < tile->hi[1]; y += rows)
      for (int i = 0; i < n; i++) {
        Box b = boxes[i];
        if (narrow(&b, 0, x, x + planes) && narrow(&b, 1, y, y + rows)) operations[own[i]->args.kind](own[i], &b);
      }
  set_float_mode(mode);
}
