package report

import (
	"slices"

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
	// MinTop is the least value at which the colour scale may end. It keeps a phase that takes
	// little of the run's time from being drawn in the darkest colour.
	MinTop float64 `json:"minTop"`
	// Ranks has a value for each rank. Some metrics also have values for links or for shots.
	Ranks []float32 `json:"ranks"`
	Links []float32 `json:"links,omitempty"`
	Shots []float32 `json:"shots,omitempty"`
}

// column returns a value for each item, rounded to the four digits that the page needs.
func column[T any](items []T, value func(T) float32) []float32 {
	values := make([]float32, len(items))
	for i, item := range items {
		values[i] = roundDigits(float64(value(item)), 4)
	}
	return values
}

// significantSeconds returns the least time that the page may draw in its darkest colour.
func significantSeconds(c *result.Counters) float64 { return c.Seconds / 10 }

// phaseMetrics returns the time spent in each phase, in the order of [result.Phase].
func phaseMetrics(c *result.Counters, links []link) (metrics []metric) {
	descriptions := [result.Phases]string{
		"reading and preparing traces and model",
		"propagating the source wavefield",
		"propagating the receiver wavefield, and imaging",
		"waiting for neighbours' borders",
		"recovering the source wavefield",
		"waiting for files to be written",
		"adding up images",
		"waiting for a shot, or for other ranks to finish",
		"writing shot images and snapshots",
	}
	for phase, about := range descriptions {
		metrics = append(metrics, metric{
			Name: result.Phase(phase).String(), About: about, Unit: "s", MinTop: significantSeconds(c),
			Ranks: column(c.Ranks, func(r result.Rank) float32 { return r.Seconds[phase] }),
		})
	}
	metrics[result.Wait].Links = column(links, func(l link) float32 { return l.wait })
	return metrics
}

// otherMetrics returns the metrics that are not phases. The first is always there, since it is the
// script's default. The others are left out if they are 0 on every rank.
func otherMetrics(c *result.Counters, links []link, t *result.Trace) []metric {
	longestShot := map[int]float32{} // It is indexed by shot group.
	for _, s := range c.Shots {
		longestShot[s.Group] = max(longestShot[s.Group], s.Seconds)
	}
	metrics := []metric{{
		Name: "computing", About: "forward, backward and replay together", Unit: "s",
		Ranks: column(c.Ranks, computingSeconds),
	}}
	optional := []metric{{
		Name: "speed", About: "cells updated per second of computing", Unit: "Pts/s", Rate: true,
		Ranks: column(c.Ranks, cellsPerSecond),
	}, {
		Name: "cells", About: "cells updated",
		Ranks: column(c.Ranks, func(r result.Rank) float32 { return float32(r.Cells) }),
	}, {
		Name: "link rate", About: "the rate of a link, or of a rank's slowest link", Unit: "b/s", Rate: true,
		Ranks: column(slowestLinks(len(c.Ranks), links), func(gbps float32) float32 { return 1e9 * gbps }),
		Links: column(links, func(l link) float32 { return 1e9 * l.gbps }),
	}, {
		Name: "bytes sent", About: "bytes sent to neighbours", Unit: "B",
		Ranks: column(c.Ranks, bytesSent),
	}, {
		Name: "shot time", About: "the time of a shot, or of a rank's longest shot", Unit: "s",
		Ranks: column(c.Ranks, func(r result.Rank) float32 { return longestShot[r.Group] }),
		Shots: column(c.Shots, func(s result.Shot) float32 { return s.Seconds }),
	}, {
		Name: "energy", About: "a rank's share of the energy that its GPU and processors used", Unit: "J",
		Ranks: column(c.Ranks, func(r result.Rank) float32 { return r.Joules }),
	}, {
		Name: "waiting caused", About: "how long a rank made other ranks wait, from the trace", Unit: "s",
		MinTop: significantSeconds(c), Ranks: waitingCaused(len(c.Ranks), t),
	}}
	for _, m := range optional {
		if slices.Max(m.Ranks) > 0 {
			metrics = append(metrics, m)
		}
	}
	return metrics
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

// waitingCaused returns the seconds for which each rank delayed others. It is 0 without a trace.
func waitingCaused(ranks int, t *result.Trace) []float32 {
	seconds := make([]float32, ranks)
	if t == nil {
		return seconds
	}
	for _, d := range t.Delays {
		seconds[d.Origin] += float32(d.Seconds)
	}
	return seconds
}

func computingSeconds(r result.Rank) float32 {
	return r.Seconds[result.Forward] + r.Seconds[result.Backward] + r.Seconds[result.Replay]
}

func cellsPerSecond(r result.Rank) float32 {
	seconds := computingSeconds(r)
	if seconds == 0 {
		return 0
	}
	return float32(r.Cells) / seconds
}

func bytesSent(r result.Rank) (bytes float32) {
	for _, n := range r.Neighbours {
		bytes += float32(n.Bytes)
	}
	return bytes
}
