package scheduler

import "rtm.example/rtm/internal/image/stack"

// unsaved holds the results that a rank's worker has produced and its saver has yet to save.
//
// The order for a save reaches the ranks of a group at different moments. So the leader alone
// decides which save a shot belongs to, and says so in the shot's status. When a save begins, it
// tells the group's other savers how many shots they must wait for.
type unsaved struct {
	// The first four fields are used only on a leader.

	// open is the number, counted from 0, of the save that takes the next shot.
	open int
	// closed is set once the final save has begun.
	closed bool
	// accepted counts the shots that the group has finished in this pass.
	accepted int
	// shots lists the shots of the open save.
	shots shotList

	// stacked counts the shots whose parts this rank has added to its partial stacks.
	stacked int
	// partials holds a partial stack for each save, by its number.
	partials map[int]*partialStack
	// bytes is the size of the tiles in the partial stacks and in the save under way.
	bytes int
	// fault is this rank's first fatal error.
	fault *Fault
}

// A shotList lists the shots that one save accounts for.
type shotList struct {
	Finished []finishedShot
	Failed   []Failure
}

// A finishedShot is what a save commits of a shot, besides its tiles.
type finishedShot struct {
	// Shot is the entry in Pass.Shots.
	Shot     int
	Identity stack.Shot
	// Scalars are summed over the ranks of the group.
	Scalars []float64
}

// A partialStack is the sum of this rank's parts of the shots of one save.
type partialStack struct {
	tiles *stack.Tiles
	// incomplete says that the tiles hold only some parts of a shot, and must never be saved.
	incomplete bool
}

// accept enters a shot in the open save, and returns that save's number.
func (u *unsaved) accept(shot finishedShot) int {
	u.accepted++
	u.shots.Finished = append(u.shots.Finished, shot)
	return u.open
}

// closeSave returns the shots of the open save. Later shots go to the next save, unless this one
// is the final one.
func (u *unsaved) closeSave(final bool) shotList {
	shots := u.shots
	u.shots = shotList{}
	u.open++
	u.closed = final
	return shots
}

// partialStack returns the partial stack of a save, which is empty at first.
func (u *unsaved) partialStack(save int, layout stack.Layout) *partialStack {
	if u.partials == nil {
		u.partials = map[int]*partialStack{}
	}
	if u.partials[save] == nil {
		u.partials[save] = &partialStack{tiles: stack.NewTiles(layout)}
	}
	return u.partials[save]
}
