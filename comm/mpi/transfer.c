// The life of a request on the serving thread: matched, started, tested, done.
#define _GNU_SOURCE
#include "binding.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { UNFINISHED = -1 };

static int failed(rtm_mpi *m, rtm_request *r, int code) {
	int length;
	m->Error_string(code, r->error, &length);
	return RTM_FAILED;
}

static int source(const rtm_mpi *m, const rtm_request *r) { return r->peer < 0 ? m->any_source : r->peer; }

static int start(rtm_mpi *m, rtm_request *r) {
	void *b = (void *)r->address;
	r->started = 1;
	int code = r->kind == RTM_SEND ? m->Isend(b, r->bytes, m->byte, r->peer, r->tag, m->world, &r->handle)
	                               : m->Irecv(b, r->bytes, m->byte, source(m, r), r->tag, m->world, &r->handle);
	return code ? failed(m, r, code) : UNFINISHED;
}

// Whether a receive posted before r, and not yet handed to MPI, has first claim
// on a message from this sender (from any, if negative).
static int claimed(const rtm_mpi *m, const rtm_request *r, int sender) {
	for (const rtm_request *q = m->active.head; q != r; q = q->next)
		if (!q->started && q->tag == r->tag && (q->peer == sender || q->peer < 0 || sender < 0))
			return 1;
	return 0;
}

// Starts the receive r if its message has come. No other thread calls MPI, so
// the receive gets the message that the probe saw.
static int probe(rtm_mpi *m, rtm_request *r) {
	rtm_status status;
	int found = 0, code = m->Iprobe(source(m, r), r->tag, m->world, &found, &status);
	if (code)
		return failed(m, r, code);
	if (!found || claimed(m, r, status.words[m->source_word]))
		return UNFINISHED;
	r->peer = status.words[m->source_word];
	if (r->kind == RTM_RECV_NEW) {
		m->Get_count(&status, m->byte, &r->bytes);
		if (!(r->address = (uintptr_t)malloc((size_t)r->bytes + 1))) {
			snprintf(r->error, sizeof r->error, "no memory for %d bytes", r->bytes);
			return RTM_FAILED;
		}
	}
	return start(m, r);
}

static int test(rtm_mpi *m, rtm_request *r) {
	rtm_status status;
	int done = 0, cancelled = 0, code = m->Test(&r->handle, &done, &status);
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

// Reports whether r can wait until an earlier transfer of the same stream is done. A long
// message may come in hundreds of pieces, and every test costs the library a system call.
static int follows(const rtm_request *r, const rtm_request *earlier) {
	return earlier && r->started && earlier->started && r->kind != RTM_RECV_NEW && r->kind == earlier->kind &&
	       r->peer >= 0 && r->peer == earlier->peer && r->tag == earlier->tag && !__atomic_load_n(&r->withdraw, __ATOMIC_RELAXED);
}

int rtm_mpi_poll(rtm_mpi *m) {
	if (!m->active.head) {
		// The library may still hold sends that it has called done.
		rtm_status status;
		int found;
		m->Iprobe(m->any_source, 0, m->world, &found, &status);
	}
	int completed = 0;
	rtm_request **link = &m->active.head;
	for (rtm_request *r, *pending = NULL; (r = *link);) {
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

// Gives up the requests that MPI still holds, as it demands before finalising.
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

// From here on r belongs to its waiter, who may post it again at once.
void rtm_mpi_complete(rtm_mpi *m, rtm_request *r, int outcome) {
	uint32_t id = r->id;
	r->outcome = outcome;
	r->took = rtm_now() - r->began;
	if (__atomic_exchange_n(&r->state, RTM_DONE, __ATOMIC_ACQ_REL) == RTM_PARKED)
		while (write(m->wake_fd, &id, sizeof id) < 0 && errno == EINTR) {
		}
}
