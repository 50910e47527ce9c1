package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/comm/mpi"
	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/sys/bounded"
	"rtm.example/rtm/internal/sys/watch"
	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/config"
)

// A process holds what this rank needs for any command: its connection to the other ranks, and its
// output streams.
type process struct {
	rank  int
	world comm.Comm
	// mpi is nil unless a launcher, such as mpirun or srun, started the process.
	mpi *mpi.World
	// timeout is how long to wait for the other ranks.
	timeout time.Duration

	// out is standard output on rank 0. On other ranks it discards what is written.
	out     io.Writer
	console *console

	// stop is closed by requestStop, which may be called any number of times.
	stop        chan struct{}
	requestStop func()
}

// singleRank is the communicator of a process that no launcher started.
type singleRank struct{ comm.Comm }

// Abort ends the process, as MPI would: a stalled run may never return from its system call.
func (singleRank) Abort(error) { os.Exit(statusFailed) }

func newProcess() *process {
	p := &process{
		world:   singleRank{comm.Local(1)[0]},
		timeout: config.Default().Compute.Timeout,
		out:     io.Discard,
		console: newConsole(duplicateStderr()),
		stop:    make(chan struct{}),
	}
	p.requestStop = sync.OnceFunc(func() { close(p.stop) })
	p.rank, _, _ = mpi.Launched()
	if p.rank == 0 {
		p.out = escapingWriter{os.Stdout}
	}
	return p
}

// duplicateStderr returns a new descriptor for standard error. Go ends a process that writes to a
// closed pipe on descriptor 1 or 2, whereas on any other descriptor the write merely fails. So with
// the duplicate, a command goes on when the reader of its log has gone.
func duplicateStderr() *os.File {
	const firstFree = 3
	fd, err := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD_CLOEXEC, firstFree)
	if err != nil {
		return os.Stderr
	}
	return os.NewFile(uintptr(fd), "stderr")
}

// join connects to the other ranks. Every rank calls it with its own error or nil, and gets back
// the error of the lowest rank that has one.
func (p *process) join(ctx context.Context, own error) error {
	if err := p.connect(); err != nil {
		return err
	}
	defer watch.Guard(p.timeout, "waiting for all ranks to answer", p.exitNow)()
	return engine.Agree(ctx, p.world, own)
}

// connect starts MPI, if a launcher started this process.
func (p *process) connect() error {
	if _, _, launched := mpi.Launched(); !launched {
		return nil
	}
	defer watch.Guard(p.timeout, "starting MPI", p.exitNow)()
	world, err := mpi.Open()
	if err != nil {
		if p.rank > 0 {
			// The launcher kills every rank when one exits, so give rank 0 time to print the error.
			time.Sleep(time.Second)
		}
		return engine.Refusal(err)
	}
	p.mpi, p.world = world, world
	return nil
}

// replaceOptions returns the options for writing an output when no configuration sets them. An
// earlier file moves to a backup, and the new one is no more readable than its source files.
func (p *process) replaceOptions(sources ...string) atomicfile.Options {
	return atomicfile.Options{
		Backups: backup.Policy{Log: p.console.log},
		Sources: access.OfSources(sources...),
	}
}

// exitNow prints an error and exits without closing MPI. Watchdogs call it when MPI may be stuck.
func (p *process) exitNow(err error) {
	p.console.log("error: " + err.Error())
	os.Exit(statusFailed)
}

// finish prints the command's error on rank 0, closes MPI and returns the exit status.
func (p *process) finish(err error) int {
	p.console.endProgress()
	if err != nil && p.rank == 0 {
		p.printError(err)
	}
	p.console.flush(p.stop)
	status := statusOf(err)
	if p.mpi != nil {
		p.closeMPI(status)
	}
	return status
}

func (p *process) printError(err error) {
	if errors.Is(err, rtm.ErrStopped) {
		// The signal may have gone to another rank, and a stopped run must not wait for its log.
		p.requestStop()
		p.console.log(err.Error())
		return
	}
	const maxBytes = 8000 // An error may quote a huge value from a file.
	p.console.log("error: " + bounded.Abridge(err.Error(), maxBytes))
}

// closeMPI finalises MPI. Some libraries hang or fail there, when the results are already stored,
// so a failure is ignored and a hang ends the process with the given status.
func (p *process) closeMPI(status int) {
	const limit = 30 * time.Second
	defer watch.Guard(min(p.timeout, limit), "closing MPI", func(error) { os.Exit(status) })()
	_ = p.mpi.Close()
}

// stopOnSignals makes the signals that would end the process request an orderly stop instead, in
// which a run saves its finished shots. A second Ctrl-C ends the process at once.
func (p *process) stopOnSignals() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1, syscall.SIGTERM, syscall.SIGINT, syscall.SIGQUIT)
	if !signal.Ignored(syscall.SIGHUP) { // Under nohup, the run must survive a hangup.
		signal.Notify(signals, syscall.SIGHUP)
	}
	signal.Ignore(syscall.SIGPIPE) // MPI and GPU libraries write to descriptor 2 themselves.
	go func() {
		for s := range signals {
			p.requestStop()
			if s == syscall.SIGINT {
				signal.Reset(syscall.SIGINT)
			}
		}
	}()
}

// runOptions returns the options of a migration or a modelling run. Call it after join.
func (p *process) runOptions() rtm.Options {
	return rtm.Options{World: p.world, Stop: p.stop, Log: p.console.log, Progress: p.console.progress}
}
