// When the serving thread polls, and how other threads reach it.
#define _GNU_SOURCE
#include "binding.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>

// Times in nanoseconds.
enum {
	US = 1000,
	SPIN = 500 * US,  // how long a blocked caller is served without sleeping
	MOVING = 50 * US, // a poll that takes this long has been copying data
	BEHIND = 500 * US, // and one this long is not keeping up with the link
	SECOND = 1000000 * US,
};

int64_t rtm_now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return (int64_t)t.tv_sec * SECOND + t.tv_nsec;
}

static void clear(rtm_queue *q) {
	q->head = NULL;
	q->tail = &q->head;
}

rtm_mpi *rtm_mpi_new(void) {
	rtm_mpi *m = calloc(1, sizeof *m);
	if (!m)
		abort();
	pthread_condattr_t monotonic;
	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&m->changed, &monotonic);
	pthread_condattr_destroy(&monotonic);
	pthread_mutex_init(&m->lock, NULL);
	clear(&m->active);
	clear(&m->posted);
	return m;
}

typedef enum { LISTENING, TRANSFERRING, AWAITED } urgency;

static urgency most_urgent(const rtm_mpi *m) {
	urgency u = LISTENING;
	for (rtm_request *r = m->active.head; r; r = r->next) {
		if (__atomic_load_n(&r->awaited, __ATOMIC_RELAXED))
			return AWAITED;
		if (r->started)
			u = TRANSFERRING;
	}
	return u;
}

static int64_t clamp(int64_t t, int64_t low, int64_t high) { return t < low ? low : t > high ? high : t; }

// The pause before the next poll is a fraction of the time since anything
// happened, so it adds only that fraction to any wait, and quiet costs little.
static int64_t pause_after(int64_t quiet, urgency u) {
	switch (u) {
	case AWAITED:
		return quiet < SPIN ? 0 : clamp(quiet / 32, 20 * US, 1000 * US);
	case TRANSFERRING:
		return clamp(quiet / 4, 100 * US, 1000 * US);
	default:
		return clamp(quiet / 4, 200 * US, 2000 * US);
	}
}

// Pauses unless there is news, takes over what was posted, and returns whether there was any.
static int take_news(rtm_mpi *m, int64_t pause, int *order) {
	if (pause == 0)
		sched_yield();
	pthread_mutex_lock(&m->lock);
	if (!m->news && pause > 0) {
		int64_t t = rtm_now() + pause;
		pthread_cond_timedwait(&m->changed, &m->lock, &(struct timespec){t / SECOND, t % SECOND});
	}
	if (m->posted.head) {
		*m->active.tail = m->posted.head;
		m->active.tail = m->posted.tail;
		clear(&m->posted);
	}
	int news = m->news;
	m->news = 0;
	*order = m->order;
	pthread_mutex_unlock(&m->lock);
	return news;
}

void rtm_mpi_serve(rtm_mpi *m) {
	prctl(PR_SET_TIMERSLACK, 5UL * US); // the default, 50 µs, is longer than the shortest pause
	int order = RTM_SERVE;
	for (int64_t last = rtm_now(), pause = 0; order == RTM_SERVE;) {
		int news = take_news(m, pause, &order);
		if (order == RTM_ABORT)
			rtm_mpi_abort(m);
		int64_t begin = rtm_now();
		int completed = rtm_mpi_poll(m);
		int64_t end = rtm_now();
		urgency u = most_urgent(m);
		// Beside a computing rank, every poll is taken from its cores: a trickle is no reason to hurry.
		int lively = u == TRANSFERRING ? end - begin > BEHIND : completed || (u == AWAITED && end - begin > MOVING);
		if (news || lively)
			last = end;
		pause = pause_after(end - last, u);
	}
	rtm_mpi_release(m);
	rtm_mpi_finalize(m);
	for (rtm_request *r = m->active.head, *next; r; r = next) {
		next = r->next;
		rtm_mpi_complete(m, r, RTM_CLOSED);
	}
}

static void announce_and_unlock(rtm_mpi *m) {
	m->news = 1;
	pthread_mutex_unlock(&m->lock);
	pthread_cond_signal(&m->changed);
}

void rtm_mpi_order(rtm_mpi *m, int order) {
	pthread_mutex_lock(&m->lock);
	if (order > m->order)
		m->order = order;
	announce_and_unlock(m);
}

void rtm_mpi_post(rtm_mpi *m, rtm_request *r) {
	r->state = RTM_PENDING;
	r->began = rtm_now();
	r->awaited = r->withdraw = r->started = r->cancelled = 0;
	r->next = NULL;
	pthread_mutex_lock(&m->lock);
	if (m->order == RTM_FINALIZE) {
		rtm_mpi_complete(m, r, RTM_CLOSED);
	} else {
		*m->posted.tail = r;
		m->posted.tail = &r->next;
	}
	announce_and_unlock(m);
}

static void raise_flag(rtm_mpi *m, int *flag) {
	__atomic_store_n(flag, 1, __ATOMIC_RELAXED);
	pthread_mutex_lock(&m->lock);
	announce_and_unlock(m);
}

void rtm_mpi_withdraw(rtm_mpi *m, rtm_request *r) { raise_flag(m, &r->withdraw); }

static int done(rtm_request *r) { return __atomic_load_n(&r->state, __ATOMIC_ACQUIRE) == RTM_DONE; }

int rtm_mpi_await(rtm_mpi *m, rtm_request *r) {
	if (r->kind != RTM_RECV_NEW && !done(r)) {
		raise_flag(m, &r->awaited);
		for (int64_t end = rtm_now() + SPIN; !done(r) && rtm_now() < end;)
			sched_yield();
	}
	int pending = RTM_PENDING;
	return !__atomic_compare_exchange_n(&r->state, &pending, RTM_PARKED, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}
