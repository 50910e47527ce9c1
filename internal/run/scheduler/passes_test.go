package scheduler_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/run/restart"
	"rtm.example/rtm/internal/run/scheduler"
	"rtm.example/rtm/internal/sys/disk/disktest"
)

// onEveryRank gives each rank one scheduler, and calls body with it and the rank's place in its
// group. It checks that every send met a receive.
func onEveryRank(t *testing.T, job scheduler.Job, body func(s *scheduler.Scheduler, rank, place int)) {
	world := comm.Local(len(job.Hosts))
	counts := make([]counting, len(world))
	var wg sync.WaitGroup
	for _, group := range job.Groups {
		for place, rank := range group {
			counts[rank].Comm = world[rank]
			job.World = &counts[rank]
			s := scheduler.New(job)
			wg.Go(func() { body(s, rank, place) })
		}
	}
	wg.Wait()
	var unmatched int64
	for rank := range counts {
		unmatched += counts[rank].sent.Load() - counts[rank].received.Load()
	}
	if unmatched != 0 {
		t.Errorf("there were %d more sends than receives", unmatched)
	}
}

// misfit is one rank's term for a shot. Its size and sign vary so much that a sum in another order
// rounds differently.
func misfit(step float64, shot, place int) float64 {
	return math.Sin(step+float64(7*shot+place)) * math.Pow(10, float64(shot%9))
}

func TestEachPassBuildsOnTheScalarsOfTheLast(t *testing.T) {
	const passes, ranksPerShot = 3, 2
	s := newSurvey(12, 25)
	var want [passes][]float64
	step := 1.0
	for n := range want {
		sum := 0.0
		for _, shot := range s.all() {
			sum += misfit(step, shot, 0) + misfit(step, shot, 1)
		}
		want[n] = []float64{sum, float64(s.shots)}
		step = sum
	}

	for _, groups := range []int{1, 3, 20} {
		for _, stacks := range []bool{false, true} {
			t.Run(fmt.Sprintf("%d groups, stacking %t", groups, stacks), func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
				defer cancel()
				var plans [passes]scheduler.Pass
				for n := range plans {
					p := scheduler.Pass{Shots: s.all(), Manifest: s.Manifest, Files: &disktest.FS{}, Pending: n * 3000}
					r := rand.New(rand.NewPCG(uint64(groups), uint64(n)))
					r.Shuffle(s.shots, reflect.Swapper(p.Shots))
					if stacks {
						p.Dir = filepath.Join(t.TempDir(), "image.work")
						work, err := restart.Claim(p.Dir, s.Manifest, restart.Options{Files: p.Files})
						must(t, err)
						defer func() { must(t, work.Release()) }()
						p.Work = work
					}
					plans[n] = p
				}

				onEveryRank(t, cluster(groups, ranksPerShot).Job, func(sched *scheduler.Scheduler, rank, place int) {
					step := 1.0
					for n, p := range plans {
						if rank != 0 {
							p.Work = nil
						}
						p.Do = func(_ context.Context, shot int) (scheduler.Result, error) {
							time.Sleep(rand.N(time.Millisecond))
							result := s.result(shot, place, ranksPerShot)
							result.Scalars = []float64{misfit(step, shot, place)}
							if place == 1 { // only this rank counts the shot, so the leader's list is short
								result.Scalars = append(result.Scalars, 1)
							}
							return result, nil
						}
						o, err := sched.Run(ctx, p)
						if err != nil || o.Done != s.shots || !slices.Equal(o.Scalars, want[n]) {
							t.Errorf("pass %d gave rank %d %+v, %v; want the scalars %v", n, rank, o, err, want[n])
							cancel()
							return
						}
						step = o.Scalars[0]
					}
				})
				if stacks {
					for _, p := range plans {
						s.expect(t, p.Dir, s.all())
					}
				}
			})
		}
	}
}

func TestAPassCanFollowOneThatFailed(t *testing.T) {
	onEveryRank(t, cluster(3, 2).Job, func(s *scheduler.Scheduler, rank, _ int) {
		for _, broken := range []bool{true, false} {
			o, err := s.Run(t.Context(), scheduler.Pass{
				Shots: []int{0, 1, 2, 3, 4, 5, 6},
				Do: func(context.Context, int) (scheduler.Result, error) {
					if broken && rank == 3 {
						return scheduler.Result{}, errors.New("out of memory")
					}
					return scheduler.Result{}, nil
				},
			})
			if errors.As(err, new(*scheduler.Fault)) != broken || !broken && (err != nil || o.Done != 7) {
				t.Errorf("broken %t: rank %d got %+v, %v", broken, rank, o, err)
			}
		}
	})
}

func TestScalarsCoverExactlyTheSavedShots(t *testing.T) {
	for step := 0; step < 60; step += 7 { // the disk never fills at step 0
		f := newFixture(t, newSurvey(13, 8), cluster(2, 2))
		f.job.Pending = 0
		f.files = &disktest.FS{FailAt: step, Full: true}
		f.tweak = func(rank int, job *settings) {
			job.Do = func(_ context.Context, shot int) (scheduler.Result, error) {
				if shot == 1 && rank%2 == 1 {
					return scheduler.Result{}, scheduler.ShotError{Err: errors.New("diverged")}
				}
				result := f.result(shot, rank%2, 2)
				result.Scalars = make([]float64, f.shots)
				result.Scalars[shot] = 0.5
				return result, nil
			}
		}
		o, err := f.resume(t)
		if (err == nil) != (step == 0) {
			t.Fatalf("step %d: got %v", step, err)
		}
		var want []float64
		if o.Done > 0 {
			want = make([]float64, f.shots)
			for _, shot := range f.stacked(t, f.dir) {
				want[shot] = 1
			}
		}
		if !slices.Equal(o.Scalars, want) {
			t.Errorf("step %d: the scalars are %v, but the saved shots are %v", step, o.Scalars, want)
		}
	}
}
