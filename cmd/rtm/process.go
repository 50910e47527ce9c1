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

// A process is this rank: its link to the others, and its terminal.
type process struct {
	rank    int
	world   comm.Comm
	mpi     *mpi.World // nil without a launcher
	timeout time.Duration
	out     io.Writer // stdout on rank 0
	console *console

	stop        chan struct{} // closed by requestStop
	requestStop func()
}

// solo is the world of a process with no launcher.
type solo struct{ comm.Comm }

// Abort ends the process, as MPI would: a stalled run may never return from its system call.
func (solo) Abort(error) { os.Exit(statusFailed) }

func newProcess() *process {
	p := &process{world: solo{comm.Local(1)[0]}, timeout: config.Default().Compute.Timeout, out: io.Discard, console: newConsole(logFile())}
	p.stop = make(chan struct{})
	p.requestStop = sync.OnceFunc(func() { close(p.stop) })
	if p.rank, _, _ = mpi.Launched(); p.rank == 0 {
		p.out = escaped{os.Stdout}
	}
	return p
}

// logFile returns a copy of stderr. Go ends a process that writes to a closed pipe on descriptor 1 or 2,
// while on any other the write only fails. So a command goes on when the reader of its log has gone.
func logFile() *os.File {
	const firstFree = 3
	fd, err := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD_CLOEXEC, firstFree)
	if err != nil {
		return os.Stderr
	}
	return os.NewFile(uintptr(fd), "stderr")
}

// join connects to the other ranks, and returns the first error that any of them has.
func (p *process) join(ctx context.Context, err error) error {
	if failure := p.connect(); failure != nil {
		return failure
	}
	defer watch.Guard(p.timeout, "waiting for all ranks to answer", p.die)()
	return engine.Agree(ctx, p.world, err)
}

// connect starts MPI, if a launcher started this process.
func (p *process) connect() error {
	if _, _, launched := mpi.Launched(); !launched {
		return nil
	}
	defer watch.Guard(p.timeout, "starting MPI", p.die)()
	world, err := mpi.Open()
	if err != nil {
		if p.rank > 0 {
			time.Sleep(time.Second) // the launcher kills the rest when one rank exits, and rank 0 must speak first
		}
		return engine.Refusal(err)
	}
	p.mpi, p.world = world, world
	return nil
}

// replacing returns how a command that reads no configuration replaces an earlier file, given the new one's sources.
func (p *process) replacing(sources ...string) atomicfile.Options {
	return atomicfile.Options{Backups: backup.Policy{Log: p.console.log}, Sources: access.OfSources(sources...)}
}

// die ends the process from a watchdog, when MPI itself may be stuck.
func (p *process) die(err error) {
	p.console.log("error: " + err.Error())
	os.Exit(statusFailed)
}

// leave prints the outcome once, lets MPI go, and returns the exit status.
func (p *process) leave(err error) int {
	p.console.clear()
	switch {
	case err == nil || p.rank > 0:
	case errors.Is(err, rtm.ErrStopped):
		p.requestStop() // the signal may have gone to another rank
		p.console.log(err.Error())
	default:
		const longestError = 8000 // bytes; it may quote a huge value
		p.console.log("error: " + bounded.Abridge(err.Error(), longestError))
	}
	p.console.flush(p.stop)
	if p.mpi != nil {
		const patience = 30 * time.Second // the work is done and stored, and some libraries hang here
		defer watch.Guard(min(p.timeout, patience), "closing MPI", func(error) { os.Exit(status(err)) })()
		_ = p.mpi.Close() // the outcome stands whatever happens now
	}
	return status(err)
}

// options returns those of a run that a signal can stop. A second Ctrl-C ends the process at once.
func (p *process) options() rtm.Options {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1, syscall.SIGTERM, syscall.SIGINT, syscall.SIGQUIT)
	if !signal.Ignored(syscall.SIGHUP) { // under nohup the run goes on
		signal.Notify(signals, syscall.SIGHUP)
	}
	signal.Ignore(syscall.SIGPIPE) // MPI and GPU libraries write to stderr too
	go func() {
		for s := range signals {
			p.requestStop()
			if s == syscall.SIGINT {
				signal.Reset(syscall.SIGINT)
			}
		}
	}()
	return rtm.Options{Stop: p.stop, Log: p.console.log, Progress: p.console.progress}
}
