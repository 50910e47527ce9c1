/* A stencil reads more streams of addresses than the hardware's prefetcher can follow, so the
   kernels prefetch for themselves. None of this changes a result. */

/* prefetch_l2 brings the cache line at p into the second-level cache. */
INLINE void prefetch_l2(const float *p) { __builtin_prefetch(p, 0, 2); }

/* prefetch_l1 brings the line two vectors down the row into the first-level cache. It does so only
   where a vector is a whole line, so that no line is asked for twice. */
INLINE void prefetch_l1(const float *p) {
  if (LANES == CACHE_LINE) __builtin_prefetch(p + 2 * LANES, 0, 3);
}

/* prefetch_rows prefetches further down this row, and in the row that lies ahead words on. */
INLINE void prefetch_rows(const float *p, long ahead) {
  prefetch_l2(p + ahead);
  prefetch_l1(p);
}

/* next_row returns the words from a row of field f to one that a kernel will soon read for the first time,
   if its stencil leads by that many planes. The kernel must go along y in groups of PLANES planes. */
INLINE long next_row(const Args *a, const int f, const int lead, const int dims) {
  return lead * a->view[f].sx + (dims == 3 ? 2 * a->view[f].sy : PLANES * a->view[f].sx);
}
