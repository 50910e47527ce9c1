package scheduler_test

import (
	"context"
	"slices"
	"testing"

	"rtm.example/rtm/internal/run/scheduler"
)

func TestGroupsLearnTheirNextShotExceptNearTheEnd(t *testing.T) {
	for _, groups := range []int{1, 3, 20} {
		s := newSurvey(1, 5*groups)
		g, done, told := newRig(t, s, cluster(groups, 2)), make([][]int, 2*groups), make([]map[int]int, 2*groups)
		g.tweak = func(rank int, job *scheduler.Job) {
			told[rank] = map[int]int{}
			job.Ahead = func(shot int) { told[rank][len(done[rank])+1] = shot }
		}
		g.before(func(_ context.Context, rank, shot int) error {
			done[rank] = append(done[rank], shot)
			return nil
		})
		_, err := g.resume(t)
		must(t, err)
		s.expect(t, g.dir, s.all())
		for rank, shots := range done {
			for i, shot := range shots {
				next, ok := told[rank][i+1]
				late, last := shot > s.shots-2*groups, i+1 == len(shots)
				if ok != (!late && !last) || ok && next != shots[i+1] || !slices.Equal(shots, done[rank^1]) {
					t.Fatalf("%d groups: rank %d did %v, and was told %v", groups, rank, shots, told[rank])
				}
			}
		}
	}
}
