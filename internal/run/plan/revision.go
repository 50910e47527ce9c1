package plan

import (
	"fmt"

	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/wave/grading"
)

// AlgorithmRevision is saved with every shot, and messages and stored files call it the "method".
// Raise it with any change that gives another image from the same fingerprint and traces, and add
// that change to [algorithmChanges].
const AlgorithmRevision = 5

// StackedWithWildValues reports whether an earlier revision saved a shot with spikes or wild traces, which
// this one removes from its gather g. The digest of the traces then differs, although the files do not.
func StackedWithWildValues(saved stack.Shot, g *survey.Gather) bool {
	const firstToRemoveThem = 4
	return saved.Method < firstToRemoveThem && g.Wild+g.Spiky > 0
}

// An algorithmChange is one difference between two revisions. Most shots are not affected by it, and
// those that an earlier release saved can still be used. A change that gives the stack other components
// needs none, because such stacks are never summed.
type algorithmChange struct {
	// revision is the first that has the change.
	revision int
	// before says what earlier revisions did, to end a sentence such as "That one ...".
	before string
	// affects reports whether the change alters the image of a shot of the survey.
	affects func(p *Plan, shot int) bool
}

func algorithmChanges() []algorithmChange {
	return []algorithmChange{{
		revision: 2,
		before:   "shortened the offsets of stations beside a 2D line",
		affects:  func(p *Plan, shot int) bool { return p.Survey.Shots[shot].Aside != 0 },
	}, {
		revision: 2,
		before:   "made a shot of each nearby source position",
		affects:  func(p *Plan, shot int) bool { return p.Survey.Shots[shot].Wobble != 0 },
	}, {
		revision: 2,
		before:   "kept the bias of unsigned samples",
		affects:  func(p *Plan, shot int) bool { return p.Survey.Shots[shot].Unsigned },
	}, {
		revision: 2,
		before:   "read samples as their wrong format code says",
		affects:  func(p *Plan, shot int) bool { return p.Survey.Shots[shot].Miscoded },
	}, {
		revision: 2,
		before:   "did not low-pass the Ricker wavelet to propagation.max_frequency",
		affects:  func(p *Plan, _ int) bool { return p.LowPassedRicker },
	}, {
		revision: 3,
		before:   "weighted a station by the density of each cell around it",
		affects:  func(p *Plan, _ int) bool { return p.Earth.HasDensity },
	}, {
		revision: 3,
		before:   "muted the traces before their band-pass",
		affects:  func(p *Plan, _ int) bool { return p.Band.Corners != nil },
	}, {
		revision: 3,
		before:   "cut the wavelet's band off abruptly",
		affects:  func(p *Plan, _ int) bool { return p.Band.RollOff != 0 },
	}, {
		revision: 3,
		before:   "resampled the model without band-limiting it",
		affects:  func(p *Plan, _ int) bool { return p.Earth.BandLimitedOn(p.Scheme.Grid) },
	}, {
		revision: 3,
		before:   "solved other anisotropic equations",
		affects:  func(p *Plan, _ int) bool { return p.Earth.Anisotropic },
	}, {
		revision: 4,
		before:   "ignored the polarity, transduction constant, mute times, receiver depth or interpolation in the headers",
		affects:  func(p *Plan, shot int) bool { return p.Survey.Shots[shot].Corrected },
	}, {
		revision: 4,
		before:   "did not apply data.edge_taper along a well",
		affects:  (*Plan).tapersWell,
	}, {
		revision: 5,
		before:   "took other finite differences with density and anisotropy",
		affects:  func(p *Plan, _ int) bool { return p.Earth.HasDensity || p.Earth.Anisotropic },
	}, {
		revision: 5,
		before:   "propagated on a uniform grid, as this one does only if propagation.spacing is stated",
		affects:  (*Plan).mayGrade,
	}}
}

// mayGrade reports whether a shot has a graded mesh. The plan of `rtm stack` designs none, and so must assume that
// every shot has one under the automatic spacing.
func (p *Plan) mayGrade(shot int) bool {
	if p.Grading == nil {
		return false
	}
	return p.Grading.Rules == grading.Rules{} || p.Shot(shot).Mesh.Scheme.Mesh != nil
}

// A shotIndex finds saved shots in the survey. Its zero value finds none.
type shotIndex struct {
	byID map[string]int
	// scatteredByNumber holds the shots whose traces differ a little in their source position, by
	// field record number. The first revision split such a shot into several, with other IDs.
	scatteredByNumber map[int]int
}

func newShotIndex(shots []survey.Shot) shotIndex {
	index := shotIndex{byID: make(map[string]int, len(shots)), scatteredByNumber: map[int]int{}}
	for i, s := range shots {
		index.byID[s.ID] = i
		if s.Wobble != 0 {
			index.scatteredByNumber[s.Number] = i
		}
	}
	return index
}

// find returns the index in the survey of a saved shot.
func (x shotIndex) find(saved stack.Shot) (shot int, found bool) {
	shot, found = x.byID[saved.ID]
	if !found && saved.Method == stack.FirstMethod {
		shot, found = x.scatteredByNumber[saved.Number]
	}
	return shot, found
}

// revisionMismatch says why this revision may give another image for a saved shot. It returns "" if
// the image would be the same, or if an earlier revision saved a shot that the survey lacks.
func (p *Plan) revisionMismatch(saved stack.Shot, index shotIndex) string {
	if saved.Method > AlgorithmRevision {
		return fmt.Sprintf("a later rtm migrated by method %d, where this one has method %d",
			saved.Method, AlgorithmRevision)
	}
	shot, found := index.find(saved)
	if !found {
		return ""
	}
	for _, change := range algorithmChanges() {
		if saved.Method < change.revision && change.affects(p, shot) {
			return fmt.Sprintf("an earlier rtm migrated by method %d; unlike method %d, that one %s",
				saved.Method, AlgorithmRevision, change.before)
		}
	}
	return ""
}

// FindSavedShots returns the index in the survey of each shot that is saved in a folder. It refuses
// one that the survey does not hold, or that this revision would migrate differently.
func (p *Plan) FindSavedShots(saved []stack.Shot, folder string) ([]int, error) {
	index := newShotIndex(p.Survey.Shots)
	shots := make([]int, len(saved))
	for i, s := range saved {
		if why := p.revisionMismatch(s, index); why != "" {
			return nil, fmt.Errorf("%s holds shot %d, which %s. Its state is kept, and `rtm stack` opens it; "+
				"finish it with the rtm that began it, or start afresh with -discard-state", folder, s.Number, why)
		}
		shot, found := index.find(s)
		if !found {
			return nil, fmt.Errorf("%s holds shot %d (%s), which data.files and data.shots no longer give; "+
				"restore them, or start afresh with -discard-state", folder, s.Number, s.ID)
		}
		shots[i] = shot
	}
	return shots, nil
}
