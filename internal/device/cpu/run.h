/* The kernels of one instruction set. The includer defines RUNNER, LANES,
   PLANES, MAD and SPLAT, STORE_FIRST if it has a masked store, and SHIFT if it can join two vectors. */

#include "vector.h"

#include "cells.h"
#include "lines.h"
#include "points.h"
#include "rock.h"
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

/* Narrows b to a job's box, and reports whether any cells are left. */
INLINE int clip(Box *b, const Job *j) {
  int empty = 0;
  for (int a = 0; a < 3; a++) {
    if (j->args.lo[a] > b->lo[a]) b->lo[a] = j->args.lo[a];
    if (j->args.hi[a] < b->hi[a]) b->hi[a] = j->args.hi[a];
    empty |= b->lo[a] >= b->hi[a];
  }
  return !empty;
}

/* Sweeps the tile a few planes at a time, so later jobs find their cells in cache. */
void RUNNER(const Job *jobs, int count, const Box *tile) {
  const unsigned long mode = float_mode();
  set_float_mode(mode | FLUSH_DENORMALS);
  const Job *own[count];
  Box boxes[count];
  int n = 0;
  for (int i = 0; i < count; i++) {
    own[n] = jobs + i, boxes[n] = *tile;
    if (clip(boxes + n, own[n])) boxes[n].first = boxes[n].lo[0], boxes[n].end = boxes[n].hi[0], n++;
  }
  const int cells = (tile->hi[1] - tile->lo[1]) * (tile->hi[2] - tile->lo[2]);
  const int planes = PLANES * (1 + 2048 / cells);
  for (int x = tile->lo[0]; x < tile->hi[0]; x += planes)
    for (int i = 0; i < n; i++) {
      Box *b = boxes + i;
      b->lo[0] = x > b->first ? x : b->first, b->hi[0] = x + planes < b->end ? x + planes : b->end;
      if (b->lo[0] < b->hi[0]) operations[own[i]->args.kind](own[i], b);
    }
  set_float_mode(mode);
}
