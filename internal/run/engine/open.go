package engine

import (
	"errors"

	"rtm.example/rtm/internal/image/stack"
)

// open opens the stacks or work folders that rtm stack is to sum.
func (s *session) open(folders ...string) ([]*stack.Stack, error) {
	if len(folders) == 0 {
		return nil, errors.New("name at least one stack or work folder, such as image.stack")
	}
	var stacks []*stack.Stack
	for _, folder := range folders {
		one, damage, err := stack.OpenIntact(folder)
		if err != nil {
			return nil, err
		}
		if damage != nil {
			s.say("warning: %v; using the save before it, which holds %s", damage, count(len(one.Manifest().Shots), "shot"))
		}
		s.later(one.Close)
		stacks = append(stacks, one)
	}
	return stacks, stack.Compatible(stacks...)
}
