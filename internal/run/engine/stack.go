package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/rtm/config"
)

// Stack sums raw stacks or work folders, applies the filters and writes the image.
func Stack(ctx context.Context, c config.Config, folders []string, o Options) error {
	s := newSession(c, o)
	_, err := fromFirst(ctx, s, func() (_ bool, err error) {
		defer s.close(&err)
		if err := errors.Join(c.CheckForStack(), plan.CheckImageOutputs(c)); err != nil {
			return false, Refusal(err)
		}
		stacks, err := s.open(folders...)
		if err != nil {
			return false, Refusal(withCure(err))
		}
		if err := s.checkKeys(ctx, folders, stacks); err != nil {
			return false, Refusal(err)
		}
		to, err := plan.OutputGrid(stacks[0].Manifest().Grid, c.Output)
		if err == nil {
			err = s.checkGathers(to, stacks[0].Manifest())
		}
		if err != nil {
			return false, Refusal(err)
		}
		if err = s.write(to, stacks); errors.Is(err, stack.ErrDamaged) {
			err = Refusal(withCure(err))
		}
		return true, err
	})
	return err
}

// checkKeys refuses a configuration that asks for anything but what the stacks hold.
func (s *session) checkKeys(ctx context.Context, folders []string, stacks []*stack.Stack) error {
	var saved []plan.SavedStack
	for i, one := range stacks {
		saved = append(saved, plan.SavedStack{Folder: folders[i], Manifest: one.Manifest()})
	}
	notes, err := plan.CheckStacks(ctx, s.config, saved, cmp.Or(int(s.config.Compute.Threads), runtime.GOMAXPROCS(0)))
	s.sayAll(notes)
	return err
}

// withCure adds the cure to an error about a damaged stack.
func withCure(err error) error {
	if !errors.Is(err, stack.ErrDamaged) {
		return err
	}
	return fmt.Errorf("%w; run the migration again, which falls back to the previous save if its work folder holds one", err)
}
