package wave

import (
	"time"

	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/perf/counters"
)

// A streamClock lets a [counters.Stopwatch] time the work of a stream on the device's own clock.
type streamClock struct{ stream device.Stream }

func (c streamClock) NewStamp() counters.Stamp { return &streamStamp{c.stream, c.stream.Stamp()} }

type streamStamp struct {
	stream device.Stream
	stamp  device.Stamp
}

func (s *streamStamp) Mark() { s.stream.Mark(s.stamp) }

func (s *streamStamp) Since(earlier counters.Stamp) time.Duration {
	return s.stamp.Since(earlier.(*streamStamp).stamp)
}
