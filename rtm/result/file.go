package result

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"rtm.example/rtm/internal/sys/bounded"
)

// Write writes the report as indented JSON. The counters grow with the number of ranks, so they
// come last and on one line.
func (r Report) Write(w io.Writer) error {
	counters := r.Counters
	r.Counters = nil
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	if counters != nil {
		line, err := json.Marshal(counters)
		if err != nil {
			return err
		}
		text = fmt.Appendf(bytes.TrimSuffix(text, []byte("\n}")), ",\n  \"counters\": %s\n}", line)
	}
	_, err = w.Write(append(text, '\n'))
	return err
}

// ParseReport decodes a run report. It refuses an unknown version, and counters that name a rank
// or a group that is not there.
func ParseReport(text []byte) (*Report, error) {
	if err := bounded.CheckJSON(text); err != nil {
		return nil, fmt.Errorf("this is not a whole run report, such as image.report.json: %w", err)
	}
	r := new(Report)
	// Unmarshal goes on past a field of the wrong type, so a later format's version is still read.
	err := json.Unmarshal(text, r)
	switch {
	case r.Version > Version:
		return nil, fmt.Errorf("the report has format version %d, and this release reads up to %d; "+
			"use the release that wrote it", r.Version, Version)
	case err != nil:
		return nil, fmt.Errorf("this is not a whole run report, such as image.report.json: %w", err)
	case r.Version < 1 || r.Counters == nil:
		return nil, errors.New("this is not a run report, since it lacks a version or counters; " +
			"name one such as image.report.json")
	}
	if err := r.Counters.check(); err != nil {
		return nil, fmt.Errorf("the report is damaged: %w; use the file as the run wrote it", err)
	}
	return r, nil
}

// check returns an error unless every rank and group that the counters refer to exists.
func (c *Counters) check() error {
	outside := func(i int) bool { return i < 0 || i >= len(c.Ranks) }
	if len(c.Ranks) == 0 {
		return errors.New("it has no ranks")
	}
	groups := map[int]bool{}
	for i, r := range c.Ranks {
		groups[r.Group] = true
		if outside(r.Group) {
			return fmt.Errorf("rank %d of %d is in group %d", i, len(c.Ranks), r.Group)
		}
		for _, n := range r.Neighbours {
			if outside(n.Rank) {
				return fmt.Errorf("rank %d of %d has the neighbour %d", i, len(c.Ranks), n.Rank)
			}
		}
	}
	for _, s := range c.Shots {
		if !groups[s.Group] {
			return fmt.Errorf("shot %d ran on group %d, which has no ranks", s.Number, s.Group)
		}
	}
	return nil
}
