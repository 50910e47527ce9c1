// These functions save and restore the process's signal handlers. Calls may overlap: only the first
// saves, so that none mistakes a library's handlers for Go's.
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction saved[NSIG];
static int depth;

void rtm_gpu_save_signals(void) {
	pthread_mutex_lock(&lock);
	if (depth++ == 0)
		for (int s = 1; s < NSIG; s++) sigaction(s, NULL, &saved[s]);
	pthread_mutex_unlock(&lock);
}

// Handlers that look unchanged are restored too: NVRTC puts Go's back itself, but without their SA_ONSTACK.
void rtm_gpu_restore_signals(void) {
	pthread_mutex_lock(&lock);
	for (int s = 1; s < NSIG; s++) sigaction(s, &saved[s], NULL);
	depth--;
	pthread_mutex_unlock(&lock);
}
