package scheduler_test

import (
	"context"
	"slices"
	"testing"
)

func TestGroupsLearnTheirNextShotExceptNearTheEnd(t *testing.T) {
	for _, groups := range []int{1, 3, 20} {
		s := newSurvey(1, 5*groups)
		f, done, announced := newFixture(t, s, cluster(groups, 2)), make([][]int, 2*groups), make([]map[int]int, 2*groups)
		f.tweak = func(rank int, job *settings) {
			announced[rank] = map[int]int{}
			job.Ahead = func(shot int) { announced[rank][len(done[rank])+1] = shot }
		}
		f.before(func(_ context.Context, rank, shot int) error {
			done[rank] = append(done[rank], shot)
			return nil
		})
		_, err := f.resume(t)
		must(t, err)
		s.expect(t, f.dir, s.all())
		for rank, shots := range done {
			for i, shot := range shots {
				next, ok := announced[rank][i+1]
				late, last := shot > s.shots-2*groups, i+1 == len(shots)
				if ok != (!late && !last) || ok && next != shots[i+1] || !slices.Equal(shots, done[rank^1]) {
					t.Fatalf("%d groups: rank %d did %v, and was told %v", groups, rank, shots, announced[rank])
				}
			}
		}
	}
}
