package plan

import (
	"fmt"

	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/image/stack"
)

// AlgorithmRevision is the revision of the algorithm, and is saved with every shot. Raise it with any change that gives
// another image from the same fingerprint and traces, and add that change to [revisions].
const AlgorithmRevision = 2

// A revision is a change of method, which leaves the image of most shots as it was.
type revision struct {
	since   int
	before  string // what the earlier method did
	changes func(p *Plan, s survey.Shot) bool
}

func revisions() []revision {
	return []revision{
		{2, "shortened the offsets of stations beside a 2D line", func(_ *Plan, s survey.Shot) bool { return s.Aside != 0 }},
		{2, "made a shot of each nearby source position", func(_ *Plan, s survey.Shot) bool { return s.Wobble != 0 }},
		{2, "kept the bias of unsigned samples", func(_ *Plan, s survey.Shot) bool { return s.Unsigned }},
		{2, "read floats as their wrong format code says", func(_ *Plan, s survey.Shot) bool { return s.Miscoded }},
		{2, "did not low-pass the Ricker wavelet to propagation.max_frequency", func(p *Plan, _ survey.Shot) bool { return p.LowPassedRicker }},
	}
}

// A shotIndex finds shots in the survey.
type shotIndex struct {
	byID     map[string]int
	wobbling map[int]int // by field record: a shot of several source positions
}

func (p *Plan) shotIndex() shotIndex {
	index := shotIndex{make(map[string]int, len(p.Survey.Shots)), map[int]int{}}
	for i, s := range p.Survey.Shots {
		index.byID[s.ID] = i
		if s.Wobble != 0 {
			index.wobbling[s.Number] = i
		}
	}
	return index
}

// find returns the place in the survey of a saved shot. One that an earlier method split by its source positions is found by its number.
func (x shotIndex) find(saved stack.Shot) (shot int, found bool) {
	shot, found = x.byID[saved.ID]
	if !found && saved.Method == stack.FirstMethod {
		shot, found = x.wobbling[saved.Number]
	}
	return shot, found
}

// outdated says why a saved shot's image is not the one that today's method gives. It returns "" if it is, or if the survey lacks the shot.
func (p *Plan) outdated(saved stack.Shot, index shotIndex) string {
	if saved.Method > AlgorithmRevision {
		return fmt.Sprintf("a later rtm migrated by method %d, where this one has method %d", saved.Method, AlgorithmRevision)
	}
	shot, found := index.find(saved)
	for _, r := range revisions() {
		if found && saved.Method < r.since && r.changes(p, p.Survey.Shots[shot]) {
			return fmt.Sprintf("an earlier rtm migrated by method %d; unlike method %d, that one %s", saved.Method, AlgorithmRevision, r.before)
		}
	}
	return ""
}

// FindSavedShots returns the index in the survey of each saved shot. It refuses one that the survey does not hold,
// or that would be migrated differently today.
func (p *Plan) FindSavedShots(saved []stack.Shot, folder string) ([]int, error) {
	index := p.shotIndex()
	shots := make([]int, len(saved))
	for i, s := range saved {
		if why := p.outdated(s, index); why != "" {
			return nil, fmt.Errorf("%s holds shot %d, which %s. Its state is kept, and `rtm stack` opens it; finish it with the rtm that began it, or start afresh with -discard-state",
				folder, s.Number, why)
		}
		var ok bool
		if shots[i], ok = index.find(s); !ok {
			return nil, fmt.Errorf("%s holds shot %d (%s), which data.files and data.shots no longer give; restore them, or start afresh with -discard-state",
				folder, s.Number, s.ID)
		}
	}
	return shots, nil
}
