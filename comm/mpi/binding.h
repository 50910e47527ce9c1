// The C half of package mpi. One thread runs rtm_mpi_load, rtm_mpi_init and
// rtm_mpi_serve, and so makes every MPI call. It never returns to Go between
// polls, so messages move even while Go's scheduler has no processor to spare.
#ifndef RTM_MPI_BINDING_H
#define RTM_MPI_BINDING_H

#include <pthread.h>
#include <stdint.h>

// A handle is an int in MPICH and a pointer elsewhere. On 64-bit little-endian
// machines both fit this type, whether passed by value or by address.
typedef uintptr_t rtm_handle;

// Room for the MPI_Status of any ABI.
typedef union {
	int words[8];
	int64_t align;
} rtm_status;

enum { RTM_VERSION_BYTES = 8192, RTM_ERROR_BYTES = 512 };

// The functions used: name without "MPI_", and parameters.
#define RTM_MPI_FUNCTIONS(F) \
	F(Initialized, int *) \
	F(Init_thread, int *, char ***, int, int *) \
	F(Finalize, void) \
	F(Abort, rtm_handle, int) \
	F(Get_library_version, char *, int *) \
	F(Error_string, int, char *, int *) \
	F(Comm_rank, rtm_handle, int *) \
	F(Comm_size, rtm_handle, int *) \
	F(Comm_set_errhandler, rtm_handle, rtm_handle) \
	F(Isend, const void *, int, rtm_handle, int, int, rtm_handle, rtm_handle *) \
	F(Irecv, void *, int, rtm_handle, int, int, rtm_handle, rtm_handle *) \
	F(Iprobe, int, int, rtm_handle, int *, rtm_status *) \
	F(Test, rtm_handle *, int *, rtm_status *) \
	F(Cancel, rtm_handle *) \
	F(Test_cancelled, const rtm_status *, int *) \
	F(Request_free, rtm_handle *) \
	F(Get_count, const rtm_status *, rtm_handle, int *)

// RTM_RECV_NEW receives into memory from malloc, which the waiter frees.
enum { RTM_SEND, RTM_RECV, RTM_RECV_NEW };
// RTM_PARKED is pending, with a waiter that needs a wake-up through the pipe.
enum { RTM_PENDING, RTM_PARKED, RTM_DONE };
enum { RTM_OK, RTM_FAILED, RTM_WITHDRAWN, RTM_CLOSED };
enum { RTM_SERVE, RTM_FINALIZE, RTM_ABORT };

typedef struct rtm_request {
	uint32_t id;
	int kind, tag;
	int peer, bytes; // as posted (a negative peer is any), then as received
	uintptr_t address;
	int outcome;
	int64_t began, took; // nanoseconds
	char error[RTM_ERROR_BYTES];

	int state, awaited, withdraw; // atomic

	int started, cancelled; // the serving thread's own
	rtm_handle handle;
	struct rtm_request *next;
} rtm_request;

typedef struct {
	rtm_request *head, **tail;
} rtm_queue;

typedef struct {
#define RTM_MEMBER(name, ...) int (*name)(__VA_ARGS__);
	RTM_MPI_FUNCTIONS(RTM_MEMBER)
#undef RTM_MEMBER
	void *library;
	char version[RTM_VERSION_BYTES], error[RTM_ERROR_BYTES];
	int rank, size, cuda;

	// What differs between ABIs, set before rtm_mpi_init.
	rtm_handle world, byte, errors_return;
	int any_source, funneled, source_word;

	int wake_fd; // takes the id of each parked request that is done
	rtm_queue active;

	pthread_mutex_t lock; // guards the rest
	pthread_cond_t changed;
	rtm_queue posted;
	int order, news;
} rtm_mpi;

// Both return NULL, or why they failed.
const char *rtm_mpi_load(rtm_mpi *m, const char *path);
const char *rtm_mpi_init(rtm_mpi *m);
uintptr_t rtm_mpi_symbol(rtm_mpi *m, const char *name);
int rtm_mpi_standard_abi(rtm_mpi *m);
void rtm_mpi_finalize(rtm_mpi *m);
void rtm_mpi_abort(rtm_mpi *m);

// rtm_mpi_poll advances the active requests once, and returns how many it completed.
int rtm_mpi_poll(rtm_mpi *m);
void rtm_mpi_release(rtm_mpi *m);
int64_t rtm_now(void);
void rtm_mpi_complete(rtm_mpi *m, rtm_request *r, int outcome);

rtm_mpi *rtm_mpi_new(void);
// rtm_mpi_serve polls until it is ordered to finalise or abort.
void rtm_mpi_serve(rtm_mpi *m);

// Any thread may call these.
void rtm_mpi_order(rtm_mpi *m, int order);
void rtm_mpi_post(rtm_mpi *m, rtm_request *r);
void rtm_mpi_withdraw(rtm_mpi *m, rtm_request *r);
// rtm_mpi_await returns 1 if r is done, or else parks it and returns 0.
int rtm_mpi_await(rtm_mpi *m, rtm_request *r);

#endif
