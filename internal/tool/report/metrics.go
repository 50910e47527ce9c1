package report

import (
	"slices"

	"rtm.example/rtm/internal/perf/units"
	"rtm.example/rtm/rtm/result"
)

// A metric is a quantity by which the page can colour the ranks.
type metric struct {
	Name string `json:"name"`
	// About is the description in the legend.
	About string `json:"about"`
	Unit  string `json:"unit"`
	// Rate is true if low values are the bad ones. A rate of 0 is unknown.
	Rate bool `json:"rate"`
	// LossScale is set for time that is lost. The colours then run from 0 to at least this value,
	// so that a rank that loses much time is dark even if all the others lose as much.
	LossScale float64 `json:"lossScale"`
	// Ranks has a value for each rank. Some metrics also have values for links or for shots.
	Ranks []float32 `json:"ranks"`
	Links []float32 `json:"links,omitempty"`
	Shots []float32 `json:"shots,omitempty"`
	// Details holds further columns of the table, which are shown beside this metric's.
	Details []detail `json:"details,omitempty"`
}

// A detail is a part of a metric's time, in seconds for each rank.
type detail struct {
	Name  string    `json:"name"`
	Ranks []float32 `json:"ranks"`
}

// column returns a value for each item, rounded to the three digits that the page shows.
func column[T any](items []T, value func(T) float64) []float32 {
	values := make([]float32, len(items))
	for i, item := range items {
		values[i] = float32(units.Round(value(item)))
	}
	return values
}

// lossScale returns the least loss of time that the page may draw in its darkest colour.
func lossScale(report *result.Report) float64 { return report.Seconds / 4 }

// phaseMetrics returns the time spent in each phase: the start, those of [result.Phase] in their
// order, and the finish.
func phaseMetrics(report *result.Report, links []link) []metric {
	ranks := report.Counters.Ranks
	// computing and lost make the metric of one phase, in which a rank propagates waves or does not.
	computing := func(p result.Phase, about string) metric {
		return metric{Name: p.String(), About: about, Unit: "s", Ranks: column(ranks, secondsIn(p))}
	}
	lost := func(name, about string, seconds func(result.Rank) float64) metric {
		return metric{Name: name, About: about, Unit: "s", Ranks: column(ranks, seconds), LossScale: lossScale(report)}
	}
	// withFiles is like lost, and divides the time between storage and processing.
	withFiles := func(
		name, about string, seconds func(result.Rank) float64, storage func(result.StorageWaits) float32,
	) metric {
		m := lost(name, about, seconds)
		if ranks[0].Storage != nil {
			waiting := func(r result.Rank) float64 { return float64(storage(r.StorageWaits())) }
			m.Details = []detail{
				{"storage", column(ranks, waiting)},
				{"processing", column(ranks, func(r result.Rank) float64 { return max(seconds(r)-waiting(r), 0) })},
			}
		}
		return m
	}
	wait := lost("wait", "waiting for neighbours' borders", secondsIn(result.Wait))
	wait.Links = column(links, func(l link) float64 { return float64(l.wait) })
	return []metric{
		onRankZero(withFiles(result.StartPhase, "starting and planning, for which all ranks wait on rank 0",
			func(result.Rank) float64 { return report.Counters.Start },
			func(w result.StorageWaits) float32 { return w.Start })),
		withFiles("read", "reading and preparing traces and model",
			secondsIn(result.Read), func(w result.StorageWaits) float32 { return w.Read }),
		computing(result.Forward, "propagating the source wavefield"),
		computing(result.Backward, "propagating the receiver wavefield, and imaging"),
		wait,
		computing(result.Replay, "recovering the source wavefield"),
		withFiles("save", "held up by saving the stack, or writing modelled traces",
			secondsIn(result.Save), func(w result.StorageWaits) float32 { return w.Save }),
		lost("reduce", "adding up images, or summing and filtering modelled traces", secondsIn(result.Reduce)),
		lost("idle", "waiting for a shot, or for other ranks to finish", secondsIn(result.Idle)),
		lost("view", "writing shot images and snapshots", secondsIn(result.View)),
		onRankZero(withFiles(result.FinishPhase, "filtering and writing the results, for which all ranks wait on rank 0",
			func(result.Rank) float64 { return report.FinishSeconds() },
			func(w result.StorageWaits) float32 { return w.Finish })),
	}
}

// onRankZero corrects the details of a phase whose processing rank 0 does, while the others wait.
func onRankZero(m metric) metric {
	if len(m.Details) == 0 || len(m.Ranks) == 1 {
		return m
	}
	processing := m.Details[len(m.Details)-1].Ranks
	waiting := slices.Clone(processing)
	waiting[0] = 0
	clear(processing[1:])
	m.Details = append(m.Details, detail{"waiting for rank 0", waiting})
	return m
}

func secondsIn(p result.Phase) func(result.Rank) float64 {
	return func(r result.Rank) float64 { return float64(r.Seconds[p]) }
}

// otherMetrics returns the metrics that are not phases. The first is always there, since it is the
// script's default. The others are left out if they are 0 on every rank.
func otherMetrics(report *result.Report, links []link, t *result.Trace) []metric {
	c := report.Counters
	longestShot := map[int]float64{} // It is indexed by shot group.
	for _, s := range c.Shots {
		longestShot[s.Group] = max(longestShot[s.Group], float64(s.Seconds))
	}
	var delays []result.Delay
	if t != nil {
		delays = t.Delays
	}
	bitsPerSecond := func(gbps float32) float64 { return 1e9 * float64(gbps) }
	metrics := []metric{{
		Name: "computing", About: "forward, backward and replay together", Unit: "s",
		Ranks: column(c.Ranks, func(r result.Rank) float64 { return r.ComputingSeconds() }),
	}}
	optional := []metric{{
		Name: "speed", About: "cells updated per second of computing", Unit: "cells/s", Rate: true,
		Ranks: column(c.Ranks, cellsPerSecond),
	}, {
		Name: "cells", About: "cells updated", Unit: "cells",
		Ranks: column(c.Ranks, func(r result.Rank) float64 { return float64(r.Cells) }),
	}, {
		Name: "link rate", About: "the rate of a link, or of a rank's slowest link", Unit: "bit/s", Rate: true,
		Ranks: column(slowestLinks(len(c.Ranks), links), bitsPerSecond),
		Links: column(links, func(l link) float64 { return bitsPerSecond(l.gbps) }),
	}, {
		Name: "bytes sent", About: "bytes sent to neighbours", Unit: "B",
		Ranks: column(c.Ranks, bytesSent),
	}, {
		Name: "shot time", About: "the time of a shot, or of a rank's longest shot", Unit: "s",
		Ranks: column(c.Ranks, func(r result.Rank) float64 { return longestShot[r.Group] }),
		Shots: column(c.Shots, func(s result.Shot) float64 { return float64(s.Seconds) }),
	}, {
		Name: "energy", About: "a rank's share of the energy that its GPU and processors used", Unit: "J",
		Ranks: column(c.Ranks, func(r result.Rank) float64 { return float64(r.Joules) }),
	}, {
		Name: "waiting caused", About: "how long a rank made other ranks wait, from the trace", Unit: "s",
		Ranks: waitingCaused(len(c.Ranks), delays, result.LateSender, result.LateReceiver),
		Details: []detail{
			{"as a late sender", waitingCaused(len(c.Ranks), delays, result.LateSender)},
			{"as a late receiver", waitingCaused(len(c.Ranks), delays, result.LateReceiver)},
		},
		LossScale: lossScale(report),
	}}
	for _, m := range optional {
		if slices.Max(m.Ranks) > 0 {
			metrics = append(metrics, m)
		}
	}
	return metrics
}

// waitingCaused returns the seconds for which each of a run's ranks delayed others in those ways.
func waitingCaused(ranks int, delays []result.Delay, kinds ...string) []float32 {
	seconds := make([]float64, ranks)
	for _, d := range delays {
		if d.Origin >= 0 && d.Origin < ranks && slices.Contains(kinds, d.Kind) {
			seconds[d.Origin] += d.Seconds
		}
	}
	return column(seconds, func(s float64) float64 { return s })
}

// slowestLinks returns the rate in Gb/s of each rank's slowest link, or 0 where none is known.
func slowestLinks(ranks int, links []link) []float32 {
	slowest := make([]float32, ranks)
	for _, l := range links {
		for _, rank := range l.ends {
			if l.gbps > 0 && (slowest[rank] == 0 || l.gbps < slowest[rank]) {
				slowest[rank] = l.gbps
			}
		}
	}
	return slowest
}

func cellsPerSecond(r result.Rank) float64 {
	seconds := r.ComputingSeconds()
	if seconds == 0 {
		return 0
	}
	return float64(r.Cells) / seconds
}

func bytesSent(r result.Rank) (bytes float64) {
	for _, n := range r.Neighbours {
		bytes += float64(n.Bytes)
	}
	return bytes
}
