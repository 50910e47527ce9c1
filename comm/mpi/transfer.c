// This file takes a request through its stages on the serving thread: it is matched, started,
// tested and completed.
#define _GNU_SOURCE
#include "binding.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// The functions below return a request's outcome, or UNFINISHED if it has none yet.
enum { UNFINISHED = -1 };

static int failed(rtm_mpi *m, rtm_request *r, int code) {
	int length;
	m->Error_string(code, r->error, &length);
	return RTM_FAILED;
}

static int source(const rtm_mpi *m, const rtm_request *r) {
	return r->peer < 0 ? m->any_source : r->peer;
}

static int start(rtm_mpi *m, rtm_request *r) {
	void *b = (void *)r->address;
	r->started = 1;
	int code;
	if (r->kind == RTM_SEND)
		code = m->Isend(b, r->bytes, m->byte, r->peer, r->tag, m->world, &r->handle);
	else
		code = m->Irecv(b, r->bytes, m->byte, source(m, r), r->tag, m->world, &r->handle);
	return code ? failed(m, r, code) : UNFINISHED;
}

// claimed reports whether a receive that was posted before r, and is not yet handed to MPI, has
// first claim on a message from this sender. A negative sender means any.
static int claimed(const rtm_mpi *m, const rtm_request *r, int sender) {
	for (const rtm_request *q = m->active.head; q != r; q = q->next)
		if (!q->started && q->tag == r->tag && (q->peer == sender || q->peer < 0 || sender < 0))
			return 1;
	return 0;
}

// probe starts the receive r if its message has come. No other thread calls MPI, so
// the receive gets the message that the probe saw.
static int probe(rtm_mpi *m, rtm_request *r) {
	rtm_status status;
	int found = 0;
	int code = m->Iprobe(source(m, r), r->tag, m->world, &found, &status);
	if (code)
		return failed(m, r, code);
	if (!found || claimed(m, r, status.words[m->source_word]))
		return UNFINISHED;
	r->peer = status.words[m->source_word];
	if (r->kind == RTM_RECV_NEW) {
		m->Get_count(&status, m->byte, &r->bytes);
		r->address = (uintptr_t)malloc((size_t)r->bytes + 1);
		if (!r->address) {
			snprintf(r->error, sizeof r->error, "no memory for %d bytes", r->bytes);
			return RTM_FAILED;
		}
	}
	return start(m, r);
}

static int test(rtm_mpi *m, rtm_request *r) {
	rtm_status status;
	int done = 0, cancelled = 0;
	int code = m->Test(&r->handle, &done, &status);
	if (code)
		return failed(m, r, code);
	if (!done)
		return UNFINISHED;
	if (r->kind == RTM_SEND)
		return RTM_OK;
	if (r->cancelled && m->Test_cancelled(&status, &cancelled) == 0 && cancelled)
		return RTM_WITHDRAWN;
	r->peer = status.words[m->source_word];
	m->Get_count(&status, m->byte, &r->bytes);
	return RTM_OK;
}

// advance takes r as far as it can go without blocking.
static int advance(rtm_mpi *m, rtm_request *r) {
	if (__atomic_load_n(&r->withdraw, __ATOMIC_RELAXED) && !r->cancelled) {
		if (!r->started)
			return RTM_WITHDRAWN;
		r->cancelled = 1;
		m->Cancel(&r->handle);
	}
	if (!r->started) {
		int direct = r->kind == RTM_SEND || (r->kind == RTM_RECV && !claimed(m, r, r->peer));
		int outcome = direct ? start(m, r) : probe(m, r);
		if (outcome != UNFINISHED || !r->started)
			return outcome;
	}
	return test(m, r);
}

// follows reports whether r need not be tested until an earlier transfer with the same peer and tag
// is done. A long message may come in hundreds of pieces, and each test costs a system call.
static int follows(const rtm_request *r, const rtm_request *earlier) {
	if (!earlier || !r->started || !earlier->started || r->kind == RTM_RECV_NEW || r->peer < 0)
		return 0;
	int same_channel = r->kind == earlier->kind && r->peer == earlier->peer && r->tag == earlier->tag;
	return same_channel && !__atomic_load_n(&r->withdraw, __ATOMIC_RELAXED);
}

int rtm_mpi_poll(rtm_mpi *m) {
	if (!m->active.head) {
		// The library may still hold sends that it has reported as done. Any call moves them on.
		rtm_status status;
		int found;
		m->Iprobe(m->any_source, 0, m->world, &found, &status);
	}
	int completed = 0;
	rtm_request **link = &m->active.head;
	rtm_request *pending = NULL; // the last request that is still unfinished
	while (*link) {
		rtm_request *r = *link;
		int outcome = follows(r, pending) ? UNFINISHED : advance(m, r);
		if (outcome == UNFINISHED) {
			pending = r;
			link = &r->next;
			continue;
		}
		*link = r->next;
		rtm_mpi_complete(m, r, outcome);
		completed++;
	}
	m->active.tail = link;
	return completed;
}

void rtm_mpi_release(rtm_mpi *m) {
	for (rtm_request *r = m->active.head; r; r = r->next) {
		if (!r->started)
			continue;
		if (r->kind != RTM_SEND && !r->cancelled) {
			r->cancelled = 1;
			m->Cancel(&r->handle);
		}
		if (test(m, r) == UNFINISHED)
			m->Request_free(&r->handle);
	}
}

void rtm_mpi_complete(rtm_mpi *m, rtm_request *r, int outcome) {
	uint32_t id = r->id; // r must not be read once its state is RTM_DONE
	r->outcome = outcome;
	r->took = rtm_now() - r->began;
	if (__atomic_exchange_n(&r->state, RTM_DONE, __ATOMIC_ACQ_REL) == RTM_PARKED)
		while (write(m->wake_fd, &id, sizeof id) < 0 && errno == EINTR) {
		}
}
