package engine

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize/english"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/perf/counters"
	"rtm.example/rtm/internal/run/topology"
	"rtm.example/rtm/internal/sys/host"
	"rtm.example/rtm/internal/sys/watch"
	"rtm.example/rtm/rtm/config"
	"rtm.example/rtm/rtm/result"
)

// Options are those of package rtm, which documents them.
type Options struct {
	World        comm.Comm
	DiscardState bool
	Stop         <-chan struct{}
	Log          func(line string)
	Progress     func(done, total int, fraction float64)
}

// A session is one rank's state during one call of [Migrate], [Model], [Plan] or [Stack].
type session struct {
	Options
	config config.Config
	// rank is this rank's number in the world, and size is the number of ranks.
	rank, size int
	began      time.Time
	heartbeat  *watch.Heartbeat
	abortOnce  sync.Once
	cleanups   []func() error
	// storage adds up this rank's waits for storage, as storageTimer measures them.
	storage      result.StorageWaits
	storageTimer counters.StorageTimer

	// The remaining fields are set by start.

	// process holds this run's changes to the settings of the process, such as GOMAXPROCS.
	process *host.Claim
	device  device.Tunable
	// gpus is the number of GPUs on this host.
	gpus    int
	threads int
	// ranks describes every rank of the world, including this one.
	ranks   []rankInfo
	network *topology.Network
}

func newSession(c config.Config, o Options) *session {
	if o.World == nil {
		o.World = comm.Local(1)[0]
	}
	s := &session{Options: o, config: c, began: time.Now(), heartbeat: new(watch.Heartbeat)}
	s.rank, s.size = o.World.Place()
	return s
}

// onClose registers a function for close to call.
func (s *session) onClose(cleanup func() error) { s.cleanups = append(s.cleanups, cleanup) }

// close runs the cleanups, latest first. It stores the first of their errors in *err, but only if
// that is nil, since after a failure they mostly repeat it.
func (s *session) close(err *error) {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanupErr := cleanup()
		if *err == nil {
			*err = cleanupErr
		}
	}
}

// log logs a line on rank 0, and does nothing on the other ranks.
func (s *session) log(line string) {
	if s.rank == 0 && s.Log != nil {
		s.Log(line)
	}
}

func (s *session) logf(format string, values ...any) { s.log(fmt.Sprintf(format, values...)) }

func (s *session) logLines(lines []string) {
	for _, line := range lines {
		s.log(line)
	}
}

// plural returns a number with its noun, such as "1 shot" or "3 shots".
func plural(n int, noun string) string { return english.Plural(n, noun, "") }
