// Saves and restores the process's signal handlers. Calls may overlap: only the first saves,
// so that none mistakes a library's handlers for Go's.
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

void rtm_gpu_restore_signals(void) {
	pthread_mutex_lock(&lock);
	for (int s = 1; s < NSIG; s++) {
		struct sigaction now;
		if (sigaction(s, NULL, &now) != 0) continue;
		// NVRTC puts Go's handlers back itself, but without the SA_ONSTACK that they need.
		if (now.sa_handler != saved[s].sa_handler || now.sa_flags != saved[s].sa_flags) sigaction(s, &saved[s], NULL);
	}
	depth--;
	pthread_mutex_unlock(&lock);
}
