package survey

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// summarise reads the headers into a summary, and writes the run table as it goes.
//
// One pass is usually enough. Another is needed if a pass finds that receivers have several
// components, of which only the pressure is to be used, or that some field records need another rule
// of grouping. The loop ends because a record's rule only moves forward, from byTolerance to joinAll
// to joinNone.
func (s *Survey) summarise(ctx context.Context, files []fileInfo, runs *runWriter) (*summary, error) {
	var rules Rules
	pressureOnly := false
	for {
		p := s.newPass(files, runs, rules, pressureOnly)
		if err := s.scan(ctx, files, p.addBatch); err != nil {
			return nil, err
		}
		if err := runs.flush(p.Entries); err != nil {
			return nil, err
		}
		p.centreSources()
		refined := p.refinedRules()
		switch {
		case !pressureOnly && slices.ContainsFunc(p.Entries, (*shotEntry).hasPressureAmongComponents):
			pressureOnly = true
		case !maps.Equal(refined, rules):
			rules = refined
		default:
			return p.finish(), nil
		}
	}
}

// hasPressureAmongComponents reports whether the shot has several traces at each receiver, of which
// some but not all are marked as pressure.
func (e *shotEntry) hasPressureAmongComponents() bool {
	return e.repeatsReceivers() && 0 < e.Pressure && e.Pressure < e.Traces
}

// A pass builds a summary in one reading of all the headers.
type pass struct {
	summary
	survey *Survey
	region region
	files  []fileInfo
	// pressureOnly skips the traces that are not marked as pressure.
	pressureOnly bool

	sorter sorter
	// grouping gives each trace's index in Entries, until finish sorts them.
	grouping *Grouping
	copies   copyFinder
	runs     *runWriter

	// file is the index of the file that is being read. angles and offsets are about that file alone.
	file    int
	angles  angleEvidence
	offsets Offsets
}

func (s *Survey) newPass(files []fileInfo, runs *runWriter, rules Rules, pressureOnly bool) *pass {
	p := &pass{
		survey:       s,
		region:       regionOf(s.Model),
		files:        files,
		pressureOnly: pressureOnly,
		grouping:     NewGrouping(sourceToleranceOn(s.Model), rules),
		runs:         runs,
	}
	p.sorter.consume = p.addToShots
	return p
}

// addBatch counts a batch's traces, and sends the usable ones through the sorter to addToShots.
func (p *pass) addBatch(b *batch) error {
	p.file = b.file
	for i := range b.traces {
		info := &b.traces[i]
		if info.status == usable && p.pressureOnly && !info.pressure {
			info.status = notPressure
		}
		p.Fates[info.status]++
		if info.status == usable {
			p.sorter.add(info, b.first+i)
		}
	}
	endsFile := b.first+len(b.traces) == p.files[b.file].layout.Traces
	if endsFile {
		p.sorter.flush()
	}
	if len(p.Entries) > maxShots {
		return fmt.Errorf("the headers give more than %d shots; check data.gather and the source positions "+
			"that data.headers points to, or migrate fewer files at a time", maxShots)
	}
	p.Unpicked.merge(b.unselected)
	p.Headers.Merge(b.statistics)
	p.angles.merge(b.angles)
	p.offsets.merge(b.offsets)
	if endsFile {
		if err := p.endFile(); err != nil {
			return err
		}
	}
	return p.runs.flushIfFull(p.Entries)
}

// addToShots adds some usable traces of the current file to their shots, and creates the new shots.
func (p *pass) addToShots(traces []keyedTrace) {
	shot := 0
	for i := range traces {
		t := &traces[i]
		if i > 0 && t.key == traces[i-1].key {
			p.grouping.addTo(shot, t.key) // This is the usual case, and it needs no look-up.
		} else {
			shot = p.grouping.add(t.key)
		}
		if shot == len(p.Entries) {
			e := &shotEntry{
				Shot:        newShot(t.number, t.source, p.region),
				localSource: p.region.frame.Local(t.source),
			}
			e.Coverage.Sources.include(t.source)
			p.Entries = append(p.Entries, e)
		}
		p.addTrace(p.Entries[shot], &t.traceInfo, t.index)
	}
}

// addTrace adds a trace to its shot's coverage. If its source and receiver are in the model, it also
// adds it to the shot itself. The index is that of the trace in the current file.
func (p *pass) addTrace(e *shotEntry, info *traceInfo, index int) {
	e.Coverage.Traces++
	e.Coverage.Receivers.include(info.receiver)
	receiver := p.region.frame.Local(info.receiver)
	if !p.region.contains(e.localSource) || !p.region.contains(receiver) {
		return
	}

	if e.Traces == 0 {
		e.Coverage.Kept.include(e.localSource)
	}
	e.Traces++
	e.Coverage.Kept.include(receiver)
	e.Aside = max(e.Aside, math.Abs(p.region.crossLineOffset(e.localSource, receiver)))

	file := &p.files[p.file]
	e.Unsigned = e.Unsigned || file.unsigned
	e.Miscoded = e.Miscoded || file.miscoded
	e.Corrected = e.Corrected || info.corrected
	if info.pressure {
		e.Pressure++
	}
	e.addSampling(info.start, Sampling{Count: int(info.samples), Interval: info.interval})

	p.runs.add(e, p.file, index)
	hash := hashReceiver(info)
	p.copies.add(e, hash)
	e.receivers.add(hash)
}

// addSampling records the time axis of a trace that begins at start.
func (e *shotEntry) addSampling(start float64, sampling Sampling) {
	const maxSamplings = 4
	if len(e.Samplings) < maxSamplings && !slices.Contains(e.Samplings, sampling) {
		e.Samplings = append(e.Samplings, sampling)
	}
	// SU stores the delay as whole milliseconds in two bytes, with no scalar.
	if ms := 1e3 * start; math.Abs(ms-math.Round(ms)) > 1e-6 || math.Abs(ms) > math.MaxInt16 {
		e.OddStart = start
	}
	e.includeTimes(start, sampling)
}

// endFile checks the coordinates of the file that has just been read, and records its warnings.
func (p *pass) endFile() error {
	path := p.survey.Files[p.file]
	file := &p.files[p.file]
	p.Layouts = append(p.Layouts, file.layout)
	p.Headers.Merge(file.statistics)
	warnings := file.warnings
	switch {
	case p.angles.disproved:
		warnings = append(warnings, path+": its coordinates are flagged as degrees "+
			"but are plainly lengths; reading them as lengths")
	case p.angles.flagged:
		return fmt.Errorf("%s: its coordinates are in degrees (bytes 89-90); project the survey "+
			"to the model's map coordinates or, if they are lengths, set data.length_units", path)
	}
	if mismatch := p.offsets.Mismatch(); mismatch != "" && p.OffsetDoubt == "" {
		p.OffsetDoubt = path + ": " + mismatch
	}

	const maxWarnings = 5 // The files of a survey tend to share their faults.
	shown := min(len(warnings), maxWarnings-len(p.Warnings))
	p.Warnings = append(p.Warnings, warnings[:shown]...)
	p.Unshown += len(warnings) - shown

	p.copies.endFile(p.file)
	p.angles = angleEvidence{}
	p.offsets = Offsets{}
	return nil
}

// centreSources moves each source whose position varies from trace to trace to its mean position.
// It also completes each shot's counts of repeated receivers.
func (p *pass) centreSources() {
	for i, e := range p.Entries {
		e.Sampled = len(e.receivers)
		e.Crowded = e.receivers.repeated()
		mean, scatter := p.grouping.centre(i)
		if scatter == 0 {
			continue
		}
		centred := newShot(e.Number, mean, p.region)
		e.ID = centred.ID
		e.MapSource = mean
		e.Source = centred.Source
		e.Wobble = scatter
		e.includePoint(e.Source)
	}
}

// refinedRules returns the rules by which the next pass should group the source positions. A shot
// has one trace at each receiver, so joined positions that share their receivers are separate shots.
func (p *pass) refinedRules() Rules {
	rules := p.grouping.RefinedRules()
	for _, e := range p.Entries {
		if e.Wobble != 0 && e.repeatsReceivers() {
			rules[e.Number] = joinNone
		}
	}
	return rules
}

// finish sorts the shots, completes their boxes, and returns the summary.
func (p *pass) finish() *summary {
	slices.SortFunc(p.Entries, func(e, f *shotEntry) int {
		a, b := keyOf(e.Number, e.MapSource), keyOf(f.Number, f.MapSource)
		return cmp.Or(
			cmp.Compare(a.number, b.number), cmp.Compare(a.x, b.x), cmp.Compare(a.y, b.y), cmp.Compare(a.z, b.z))
	})
	for i, e := range p.Entries {
		if e.Traces > 0 {
			e.includePoint(p.region.clamp(e.Coverage.Kept.Low))
			e.includePoint(p.region.clamp(e.Coverage.Kept.High))
		}
		if p.survey.Reciprocal {
			// No header numbers the receivers, so they are numbered by position. The ID leaves that
			// number out, since it changes when receivers are added to the survey.
			e.Number = i + 1
			e.ID = "receiver" + strings.TrimPrefix(e.ID, "0")
		}
	}
	return new(p.summary) // The copy lets the rest of the pass be freed.
}
