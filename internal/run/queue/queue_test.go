package queue_test

import (
	"context"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/run/queue"
)

// drain runs a queue of the shots from shots-1 down to 0, on groups in reverse rank order.
// It returns each group's shots, and those reported to rank 0.
func drain(t *testing.T, groups, shots int, do func(ctx context.Context, shot int)) (taken [][]int, reported []int) {
	var plan queue.Queue
	for g := range groups {
		plan.Groups = append(plan.Groups, []int{groups - 1 - g})
	}
	for s := range shots {
		plan.Shots = append(plan.Shots, shots-1-s)
	}
	taken = make([][]int, groups)
	tasks, ctx := errgroup.WithContext(t.Context())
	for rank, c := range comm.Local(groups) {
		q, g := plan, groups-1-rank
		q.World = c
		if rank == 0 {
			tasks.Go(func() error {
				return q.Serve(ctx, func(reports []queue.Report) {
					for _, r := range reports {
						reported = append(reported, r.Shot)
					}
				})
			})
		}
		tasks.Go(func() error { return q.Relay(ctx, g) })
		tasks.Go(func() error {
			for client := q.Client(g); ; {
				shot, ok, err := client.Next(ctx)
				if err != nil {
					return err
				}
				if !ok {
					return client.Leave(ctx)
				}
				taken[g] = append(taken[g], shot)
				do(ctx, shot)
				if err := client.Report(ctx, queue.Report{Shot: shot}); err != nil {
					return err
				}
			}
		})
	}
	if err := tasks.Wait(); err != nil {
		t.Fatal(err)
	}
	return taken, reported
}

func TestEachShotIsTakenAndReportedOnceInOrder(t *testing.T) {
	for _, groups := range []int{1, 5, 16, 17, 70} {
		for _, shots := range []int{0, 1, groups, 3*groups + 1} {
			taken, reported := drain(t, groups, shots, func(context.Context, int) {})
			for g, mine := range taken {
				if !slices.IsSortedFunc(mine, func(a, b int) int { return b - a }) || shots <= groups && len(mine) > 1 {
					t.Errorf("of %d shots, group %d of %d took %v", shots, g, groups, mine)
				}
			}
			for _, list := range [][]int{slices.Concat(taken...), reported} {
				slices.Sort(list)
				if len(list) != shots || len(slices.Compact(list)) != shots {
					t.Errorf("%d groups and %d shots gave %v", groups, shots, list)
				}
			}
		}
	}
}

func TestSlowGroupHoldsUpNoShot(t *testing.T) {
	for _, groups := range []int{3, 40} {
		const shots = 200
		others := make(chan int, shots)
		taken, _ := drain(t, groups, shots, func(_ context.Context, shot int) {
			if shot < shots-1 {
				others <- shot
				return
			}
			for range shots - 1 {
				<-others
			}
		})
		if len(taken[0]) != 1 {
			t.Errorf("the slow one of %d groups took %v", groups, taken[0])
		}
	}
}
