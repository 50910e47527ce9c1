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

/* A Prefetcher fetches the memory of the next piece of work during the present one. That memory is
   a list of ranges of equal length.

   A core can have only so many cache lines on their way from memory. Prefetches that come in bursts
   stall the arithmetic just as misses would, so a kernel calls prefetch_some at even intervals. */
typedef struct {
  const float *at, *end; /* These delimit what is left of the current range. */
  const float **next;    /* This lists the starts of the other ranges, and ends in a null. */
  long words;            /* This is the length of each range. */
} Prefetcher;

/* prefetch_some prefetches the next four vectors, if any are left. */
INLINE void prefetch_some(Prefetcher *p) {
  if (p->at >= p->end) {
    if (!*p->next) return;
    p->at = *p->next++;
    p->end = p->at + p->words;
  }
  UNROLL for (int i = 0; i < 4 * LANES; i += CACHE_LINE) prefetch_l2(p->at + i);
  p->at += 4 * LANES;
}
