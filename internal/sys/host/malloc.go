package host

/*
#cgo CFLAGS: -Wall -Werror
#include <malloc.h>
#include <sys/resource.h>

// The GNU C library reserves 64 MiB of address space for each thread that calls malloc, as every
// thread of the Go runtime does when it starts. Under ulimit -v that would leave no room for a run
// on many cores, so all threads then share one malloc arena. As a constructor, this function runs
// before the Go runtime starts its first thread.
__attribute__((constructor)) static void share_one_malloc_arena(void) {
#ifdef M_ARENA_MAX
	struct rlimit limit;
	if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
		mallopt(M_ARENA_MAX, 1);
	}
#endif
}
*/
import "C"
