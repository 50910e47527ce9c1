package report

import (
	"slices"
	"strconv"

	"rtm.example/rtm/rtm/result"
)

// A metric is a figure for every rank. Links and shots may have their own, on the same scale.
type metric struct {
	Name  string `json:"name"`
	About string `json:"about"`
	Unit  string `json:"unit"`
	// Rate says that low figures are the bad ones, and that 0 means unknown.
	Rate bool `json:"rate"`
	// Slight is the least figure that may take the darkest colour, so that a phase which hardly matters stays pale.
	Slight float64   `json:"slight"`
	Ranks  []float32 `json:"ranks"`
	Links  []float32 `json:"links,omitempty"`
	Shots  []float32 `json:"shots,omitempty"`
}

// rounded keeps a number's first digits, which shortens its text.
func rounded(v float64, digits int) float32 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 32), 32)
	return float32(v)
}

// column returns a figure for each item, to the precision that the page needs.
func column[T any](items []T, figure func(T) float32) []float32 {
	all := make([]float32, len(items))
	for i, item := range items {
		all[i] = rounded(float64(figure(item)), 4)
	}
	return all
}

func computing(r result.Rank) float32 {
	return r.Seconds[result.Forward] + r.Seconds[result.Backward] + r.Seconds[result.Replay]
}

// metrics returns the phases, in order, and then the other figures that the run has.
func metrics(c *result.Counters, links []link, t *result.Trace) (all []metric) {
	slight := c.Seconds / 10
	for p, about := range [result.Phases]string{
		"reading and preparing traces and model", "propagating the source", "propagating the records, and imaging",
		"waiting for neighbours' borders", "recovering the source wavefield", "held up by writing",
		"adding up images", "waiting for a shot, or for other ranks to finish", "writing shot images and snapshots",
	} {
		seconds := column(c.Ranks, func(r result.Rank) float32 { return r.Seconds[p] })
		all = append(all, metric{Name: result.Phase(p).String(), About: about, Unit: "s", Slight: slight, Ranks: seconds})
	}
	all[result.Wait].Links = column(links, func(l link) float32 { return l.wait })

	slowest, longest, caused := make([]float32, len(c.Ranks)), map[int]float32{}, make([]float32, len(c.Ranks))
	for _, l := range links {
		for _, end := range l.ends {
			if l.gbps > 0 && (slowest[end] == 0 || l.gbps < slowest[end]) {
				slowest[end] = l.gbps
			}
		}
	}
	for _, s := range c.Shots {
		longest[s.Group] = max(longest[s.Group], s.Seconds)
	}
	if t != nil {
		for _, d := range t.Delays {
			caused[d.Origin] += float32(d.Seconds)
		}
	}
	ranks := func(figure func(result.Rank) float32) []float32 { return column(c.Ranks, figure) }
	for i, m := range []metric{
		{Name: "computing", About: "forward, backward and replay together", Unit: "s", Ranks: ranks(computing)},
		{Name: "speed", About: "cells updated per second of computing", Unit: "Pts/s", Rate: true, Ranks: ranks(speed)},
		{Name: "cells", About: "cells updated", Ranks: ranks(func(r result.Rank) float32 { return float32(r.Cells) })},
		{Name: "link rate", About: "of a link, or of a rank's slowest", Unit: "b/s", Rate: true,
			Ranks: column(slowest, func(gbps float32) float32 { return 1e9 * gbps }), Links: column(links, func(l link) float32 { return 1e9 * l.gbps })},
		{Name: "bytes sent", About: "to neighbours", Unit: "B", Ranks: ranks(sent)},
		{Name: "shot time", About: "of a shot, or of a rank's longest", Unit: "s",
			Ranks: ranks(func(r result.Rank) float32 { return longest[r.Group] }), Shots: column(c.Shots, func(s result.Shot) float32 { return s.Seconds })},
		{Name: "energy", About: "a rank's share of its GPU's and processors'", Unit: "J", Ranks: ranks(func(r result.Rank) float32 { return r.Joules })},
		{Name: "waiting caused", About: "other ranks' waits that a rank began, from the trace", Unit: "s", Slight: slight, Ranks: caused},
	} {
		if i == 0 || slices.Max(m.Ranks) > 0 {
			all = append(all, m)
		}
	}
	return all
}

func speed(r result.Rank) float32 {
	if computing(r) == 0 {
		return 0
	}
	return float32(r.Cells) / computing(r)
}

func sent(r result.Rank) (bytes float32) {
	for _, n := range r.Neighbours {
		bytes += float32(n.Bytes)
	}
	return bytes
}
