package survey

import (
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
)

// maxShots is far above real surveys. Headers that give every trace a source of its own end here, and not out of memory.
const maxShots = 1_000_000

// A tally is what the headers say of every shot, chosen or not. It is what the cache holds, beside the runs.
type tally struct {
	Entries  []*entry
	Fates    [fates]int // traces
	Unpicked span       // their values at data.select's place
	Warnings []string   // the first few
	Unshown  int        // the other warnings

	OffsetDoubt string // about the first file whose offsets contradict its coordinates

	rules Rules // by which the next count should group the source positions
}

// peakBytes returns the most memory that making the tally takes, with as much again of garbage not yet collected.
func (t *tally) peakBytes() int {
	const perTrace, perShot = 160, 1300 // in the sorter and the batches; an entry, with its encoding
	return 2 * (perTrace*min(t.Fates[usable], sorterBins*binTraces) + perShot*len(t.Entries))
}

// An entry is a shot, perhaps with no trace in the model, and the evidence for or against it.
type entry struct {
	Shot
	Coverage         coverage
	Samplings        []Sampling // the first few distinct ones
	OddStart         float64    // s: a recording delay that SU cannot hold, or 0
	Pressure         int        // traces marked so
	Sampled, Crowded int        // receiver positions that were watched, and those of them with several traces
	Copies           []int      // two files that hold the same traces of it

	local   grid.Point // the source, before it is projected
	runs    []run      // not yet on disk
	watched sample
	inFile  spread // so far in the file being read
}

// A span is the least and greatest of some numbers.
type span struct {
	Low, High int
	Any       bool
}

func (s *span) include(n int) {
	if !s.Any {
		*s = span{n, n, true}
	}
	s.Low, s.High = min(s.Low, n), max(s.High, n)
}

// A counter makes a tally.
type counter struct {
	tally
	survey       *Survey
	region       region
	files        []layout
	pressureOnly bool
	table        *tableWriter
	copies       copies
	grouping     *Grouping // numbers the Entries, until they are sorted
	sorter       sorter
	file         int     // that is being read
	units        units   // of that file
	offsets      Offsets // so too
}

func (c *counter) add(b *batch) error {
	c.file = b.file
	for i := range b.rows {
		r := &b.rows[i]
		if r.fate == usable && c.pressureOnly && !r.pressure {
			r.fate = motion
		}
		if c.Fates[r.fate]++; r.fate == usable {
			c.sorter.add(r, b.first+i)
		}
	}
	last := b.first+len(b.rows) == c.files[b.file].traces
	if last {
		c.sorter.drain()
	}
	if len(c.Entries) > maxShots {
		return fmt.Errorf(`the headers give more than %d shots; check data.gather and the source positions that data.headers points to, or migrate fewer files at a time`, maxShots)
	}
	if b.values.Any {
		c.Unpicked.include(b.values.Low)
		c.Unpicked.include(b.values.High)
	}
	c.units = units{c.units.angular || b.angular, c.units.projected || b.projected}
	c.offsets.merge(b.offsets)
	if last {
		if err := c.endFile(b.file); err != nil {
			return err
		}
	}
	return c.table.spill(c.Entries)
}

// enter adds usable traces to their shots.
func (c *counter) enter(traces []located) {
	shot := 0
	for i := range traces {
		t := &traces[i]
		if i == 0 || t.shot != traces[i-1].shot {
			shot = c.grouping.add(t.shot)
		} else {
			c.grouping.shots[shot].include(t.shot.position())
		}
		if shot == len(c.Entries) {
			e := &entry{Shot: newShot(t.number, t.source, c.region), local: c.region.frame.Local(t.source)}
			e.Coverage.Sources.include(t.source)
			c.Entries = append(c.Entries, e)
		}
		c.keep(c.Entries[shot], &t.row, c.file, t.trace)
	}
}

// keep adds a trace to its shot, if its source and receiver are in the model.
func (c *counter) keep(e *entry, r *row, file, trace int) {
	e.Coverage.Traces++
	e.Coverage.Receivers.include(r.receiver)
	to := c.region.frame.Local(r.receiver)
	if !c.region.holds(e.local) || !c.region.holds(to) {
		return
	}
	if e.Traces++; e.Traces == 1 {
		e.Coverage.Kept.include(e.local)
	}
	e.Coverage.Kept.include(to)
	e.Aside = max(e.Aside, math.Abs(c.region.aside(e.local, to)))
	e.Unsigned, e.Miscoded = e.Unsigned || c.files[file].unsigned, e.Miscoded || c.files[file].miscoded
	sampling := Sampling{c.files[file].samples, r.interval}
	if len(e.Samplings) < 4 && !slices.Contains(e.Samplings, sampling) {
		e.Samplings = append(e.Samplings, sampling)
	}
	if ms := 1e3 * r.start; math.Abs(ms-math.Round(ms)) > 1e-6 || math.Abs(ms) > math.MaxInt16 {
		e.OddStart = r.start
	}
	if r.pressure {
		e.Pressure++
	}
	e.cover(r.start, r.start+float64(sampling.Count-1)*r.interval, r.interval)
	c.table.add(e, file, trace)
	c.copies.add(e, r)
}

func (c *counter) endFile(file int) error {
	path, warnings := c.survey.Files[file], c.files[file].warnings
	switch {
	case c.units.angular && !c.units.projected:
		return fmt.Errorf("%s: its coordinates are in degrees (bytes 89-90); project the survey to the model's map coordinates or, if they are lengths, set data.length_units", path)
	case c.units.angular:
		warnings = append(warnings, path+": its coordinates are flagged as degrees but are plainly lengths; reading them as lengths")
	}
	if doubt := c.offsets.Mismatch(); doubt != "" && c.OffsetDoubt == "" {
		c.OffsetDoubt = path + ": " + doubt
	}
	c.offsets = Offsets{}
	const listed = 5 // the files of a survey tend to share their faults
	shown := min(len(warnings), listed-len(c.Warnings))
	c.Warnings, c.Unshown, c.units = append(c.Warnings, warnings[:shown]...), c.Unshown+len(warnings)-shown, units{}
	c.copies.endFile(file)
	return nil
}
