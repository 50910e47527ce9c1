package plan

import (
	"fmt"

	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/sys/ranges"
)

// This file holds the part of CheckStacks that compares shots.

// checkShotNumbers refuses a stacked shot that data.shots leaves out.
func (s *stackChecker) checkShotNumbers() error {
	selects, err := survey.Selects(s.config.Data.Shots)
	if err != nil {
		return err
	}
	for _, saved := range s.stacks {
		for _, shot := range saved.Shots {
			if !selects(shot.Number) {
				return fmt.Errorf("data.shots = %q leaves out shot %d, which %s holds; %s",
					s.config.Data.Shots, shot.Number, saved.Folder, sameShotsAdvice)
			}
		}
	}
	return nil
}

// checkShotsListed refuses a stacked shot that data.files or data.shot_step leaves out. A stack with
// none of the files' shots comes from another job, and is accepted beside one that has some.
func (s *stackChecker) checkShotsListed() error {
	step := s.config.Data.ShotStep
	if s.plan.Survey == nil {
		if step > 1 {
			return fmt.Errorf("data.shot_step = %d cannot be compared with the stack, since %w; leave the key out",
				step, s.whyNoSurvey)
		}
		return nil
	}
	taken := s.shotsTaken()
	anyFromFiles := false
	for _, saved := range s.stacks {
		var absent []stack.Shot
		for _, shot := range saved.Shots {
			i, found := s.index.find(shot)
			switch {
			case !found:
				absent = append(absent, shot)
			case !taken[i] && step > 1:
				return fmt.Errorf("data.shot_step = %d leaves out shot %d, which %s holds; %s",
					step, shot.Number, saved.Folder, sameShotsAdvice)
			}
		}
		switch {
		case len(absent) == 0:
			anyFromFiles = true
		case len(absent) < len(saved.Shots):
			return fmt.Errorf("data.files lack shot %d (%s), which %s holds; %s",
				absent[0].Number, absent[0].ID, saved.Folder, sameShotsAdvice)
		}
	}
	if !anyFromFiles {
		return fmt.Errorf("data.files hold none of the shots in %s. %s", s.stacks[0].Folder, sameSettingsAdvice)
	}
	return nil
}

// shotsTaken reports, for each shot in data.files, whether data.shots and data.shot_step take it.
func (s *stackChecker) shotsTaken() []bool {
	selects, _ := survey.Selects(s.config.Data.Shots) // checkShotNumbers has refused a bad list.
	taken := make([]bool, len(s.plan.Survey.Shots))
	selected := 0
	for i, shot := range s.plan.Survey.Shots {
		if selects(shot.Number) {
			taken[i] = selected%s.config.Data.ShotStep == 0
			selected++
		}
	}
	return taken
}

// checkTraces refuses files that hold other traces for the stacked shots, as reprocessed data do. It
// reads only a few shots of each stack, since reading a whole survey is slow.
func (s *stackChecker) checkTraces() error {
	const sampledShots = 3
	for _, saved := range s.stacks {
		for _, k := range ranges.Sample(len(saved.Shots), sampledShots) {
			shot := saved.Shots[k]
			i, found := s.index.find(shot)
			if !found || s.plan.revisionMismatch(shot, s.index) != "" {
				continue
			}
			g, err := s.plan.Survey.Read(i)
			if err != nil {
				continue // What cannot be read is not compared.
			}
			switch {
			case GatherDigest(g, s.threads) == shot.Digest:
			case !StackedWithWildValues(shot, g):
				return fmt.Errorf("data.files hold other traces or receivers for shot %d "+
					"than %s was migrated from. %s", shot.Number, saved.Folder, sameSettingsAdvice)
			case s.mixesRevisions():
				return mixedRevisionsError(saved.Folder, shot,
					"an earlier rtm stacked with the spikes or wild traces that this one removes")
			}
		}
	}
	return nil
}

// mixesRevisions reports whether there are several stacks to sum, with shots of several revisions.
func (s *stackChecker) mixesRevisions() bool {
	revisions := map[int]bool{}
	for _, saved := range s.stacks {
		for _, shot := range saved.Shots {
			revisions[shot.Method] = true
		}
	}
	return len(s.stacks) > 1 && len(revisions) != 1
}

func mixedRevisionsError(folder string, shot stack.Shot, why string) error {
	return fmt.Errorf("%s holds shot %d, which %s. It opens alone, but cannot be summed with "+
		"shots of another method; migrate it again", folder, shot.Number, why)
}

// checkRevisions refuses to sum stacks from different revisions of the algorithm, unless this revision
// would give the same image for every shot.
func (s *stackChecker) checkRevisions() error {
	if !s.mixesRevisions() {
		return nil
	}
	for _, saved := range s.stacks {
		for _, shot := range saved.Shots {
			if why := s.plan.revisionMismatch(shot, s.index); why != "" {
				return mixedRevisionsError(saved.Folder, shot, why)
			}
			if _, found := s.index.find(shot); !found && shot.Method != AlgorithmRevision {
				return fmt.Errorf("%s holds shot %d, which an earlier rtm migrated by method %d. Only its traces "+
					"can show whether method %d gives the same image, so add their file to data.files",
					saved.Folder, shot.Number, shot.Method, AlgorithmRevision)
			}
		}
	}
	return nil
}
