package scheduler_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/run/scheduler"
	"rtm.example/rtm/internal/sys/disk"
)

func TestStackIsTheSerialSum(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 1))
		f := newFixture(t, newSurvey(seed, 1+r.IntN(30)), ragged(r, 1+r.IntN(40)))
		var last scheduler.Progress
		f.job.Progress = func(p scheduler.Progress) {
			if p.Done < last.Done || p.Saved > p.Done {
				t.Errorf("seed %d: progress went from %+v to %+v", seed, last, p)
			}
			last = p
		}
		o, err := f.resume(t)
		if err != nil || o.Done != f.shots || o.Stopped || last.Saved != f.shots || last.Saves != o.Saves {
			t.Fatalf("seed %d, %d shots: got %+v, %v, after progress %+v", seed, f.shots, o, err, last)
		}
		f.expect(t, f.dir, f.all())
	}
}

func TestSaveOfManyRoundsOnTheRealDisk(t *testing.T) {
	s := newSurvey(3, 4)
	s.Grid.Shape, s.Tile = grid.Index{150, 100, 130}, grid.Index{}
	f := newFixture(t, s, cluster(3, 1))
	f.files = disk.OS{}
	_, err := f.resume(t)
	must(t, err)
	f.expect(t, f.dir, f.all())
}

func TestFailedShotsAreNamedAndTriedAgainAlone(t *testing.T) {
	f := newFixture(t, newSurvey(1, 9), cluster(2, 3))
	f.before(func(_ context.Context, rank, shot int) error {
		switch {
		case shot == 2 && rank%3 == 2:
			return scheduler.ShotError{Err: errors.New("diverged")}
		case shot == 7:
			return fmt.Errorf("shots.sgy: %w", &scheduler.ShotError{Err: errors.New("cut short")})
		}
		return nil
	})
	var shown []scheduler.Failure
	f.job.Progress = func(p scheduler.Progress) { shown = p.Failed }
	o, err := f.resume(t)
	want := []scheduler.Failure{{Shot: 2, Reason: "diverged"}, {Shot: 7, Reason: "shots.sgy: cut short"}}
	if err != nil || o.Done != 7 || o.Stopped || !slices.Equal(o.Failed, want) || len(shown) != 2 {
		t.Fatalf("got %+v, %v, and progress showed %v", o, err, shown)
	}
	f.expect(t, f.dir, f.all(2, 7))
	f.tweak = nil
	o, err = f.resume(t)
	if err != nil || o.Done != 2 {
		t.Fatalf("the second run gave %+v, %v", o, err)
	}
	f.expect(t, f.dir, f.all())
}

// In this test the running shots outlast their cancellation until the commit, so a save that waited for them would hang.
func TestStopSavesWithoutWaitingForRunningShots(t *testing.T) {
	for stopped := range 6 {
		f := newFixture(t, newSurvey(2, 10), cluster(3, 2))
		stop, committed := make(chan struct{}), make(chan struct{})
		f.tweak = func(rank int, job *settings) {
			if rank == stopped {
				job.Stop = stop
			}
		}
		var blocked atomic.Int32
		f.before(func(ctx context.Context, _, shot int) error {
			if shot < 4 {
				return nil
			}
			if blocked.Add(1) == 6 {
				close(stop)
			}
			<-ctx.Done()
			<-committed
			return ctx.Err()
		})
		f.job.Progress = onceSaved(committed)
		if o, err := f.resume(t); err != nil || !o.Stopped || o.Done != 4 || o.Failed != nil {
			t.Fatalf("stopping rank %d gave %+v, %v", stopped, o, err)
		}
		f.expect(t, f.dir, []int{0, 1, 2, 3})
	}
}

func onceSaved(committed chan struct{}) func(scheduler.Progress) {
	closeOnce := sync.OnceFunc(func() { close(committed) })
	return func(p scheduler.Progress) {
		if p.Saves > 0 {
			closeOnce()
		}
	}
}

func TestStopsAtRandomMomentsLoseAndDoubleNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	f := newFixture(t, newSurvey(4, 150), settings{})
	done, stops := 0, 0
	for ; done < f.shots; stops++ {
		f.job = ragged(r, 1+r.IntN(24))
		stop, stopped, limit := make(chan struct{}), r.IntN(len(f.job.Hosts)), int32(1+r.IntN(40))
		f.tweak = func(rank int, job *settings) {
			if rank == stopped {
				job.Stop = stop
			}
		}
		var calls atomic.Int32
		f.before(func(context.Context, int, int) error {
			if calls.Add(1) == limit {
				close(stop)
			}
			return nil
		})
		o, err := f.resume(t)
		done += o.Done
		if err != nil || o.Stopped != (done < f.shots) || done > 0 && len(f.stacked(t, f.dir)) != done {
			t.Fatalf("with %d shots done, got %+v, %v", done, o, err)
		}
	}
	f.expect(t, f.dir, f.all())
	if stops < 2 {
		t.Error("no run was stopped")
	}
}

func TestFatalErrorFreesBlockedPeersAndSavesFinishedShots(t *testing.T) {
	f := newFixture(t, newSurvey(5, 6), cluster(1, 4))
	f.before(func(ctx context.Context, rank, shot int) error {
		switch {
		case shot < 3:
			return nil
		case rank == 2:
			return errors.New("the GPU fell off the bus")
		}
		<-ctx.Done()
		return errors.New("border exchange cancelled")
	})
	o, err := f.resume(t)
	var fault *scheduler.Fault
	if !errors.As(err, &fault) || err.Error() != "rank 2 on node0: the GPU fell off the bus" || errors.Is(err, scheduler.ErrNotShared) || o.Stopped {
		t.Fatalf("got %+v, %v", o, err)
	}
	f.expect(t, f.dir, []int{0, 1, 2})
}

func TestHalfDeliveredShotIsNeverSaved(t *testing.T) {
	f := newFixture(t, newSurvey(6, 5), cluster(1, 3))
	f.job.Pending = 0
	f.tweak = func(rank int, job *settings) {
		job.Do = func(_ context.Context, shot int) (scheduler.Result, error) {
			result := f.result(shot, rank, 3)
			if shot == 2 && rank == 1 {
				result.Parts = func(func(stack.Part)) error { return errors.New("copy failed") }
			}
			return result, nil
		}
	}
	if o, err := f.resume(t); err == nil || !strings.Contains(err.Error(), "copy failed") || o.Done != 2 {
		t.Fatalf("got %+v, %v", o, err)
	}
	f.expect(t, f.dir, []int{0, 1})
}

func TestPendingLimitForcesSaves(t *testing.T) {
	for pending, saves := range map[int]int{0: 6, 1 << 30: 1} {
		f := newFixture(t, newSurvey(7, 6), cluster(1, 2))
		f.job.Pending = pending
		if o, err := f.resume(t); err != nil || o.Saves != saves {
			t.Errorf("holding %d bytes gave %+v, %v, want %d saves", pending, o, err, saves)
		}
	}
}

func TestSaveRunsBehindTheNextShot(t *testing.T) {
	f := newFixture(t, newSurvey(8, 2), cluster(1, 2))
	committed := make(chan struct{})
	f.job.SaveEvery, f.job.Progress = 0, onceSaved(committed)
	f.before(func(_ context.Context, _, shot int) error {
		if shot == 1 {
			<-committed
		}
		return nil
	})
	if o, err := f.resume(t); err != nil || o.Saves != 2 {
		t.Fatalf("got %+v, %v", o, err)
	}
}

func TestWorkFolderThatARankCannotSeeIsRefused(t *testing.T) {
	f := newFixture(t, newSurvey(9, 4), cluster(12, 1))
	private := t.TempDir()
	f.tweak = func(rank int, job *settings) {
		job.Do = nil
		if rank >= 8 {
			job.Dir = private
		}
	}
	if _, err := f.resume(t); !errors.Is(err, scheduler.ErrNotShared) || !strings.Contains(err.Error(), "rank 8 on node1") {
		t.Fatalf("got %v", err)
	}
	if _, err := os.Stat(f.dir); err == nil {
		t.Error("the refused run left its work folder")
	}
}

func TestWithoutAFolderShotsAreOnlyCounted(t *testing.T) {
	f := newFixture(t, newSurvey(10, 7), cluster(2, 2))
	f.tweak = func(_ int, job *settings) {
		job.Do = func(context.Context, int) (scheduler.Result, error) {
			return scheduler.Result{Parts: func(func(stack.Part)) error { return errors.New("asked for parts") }}, nil
		}
	}
	if o, err := f.run(t, nil); err != nil || o.Done != 7 || o.Saves != 0 || o.Stopped {
		t.Fatalf("got %+v, %v", o, err)
	}
}

func TestBrokenCommunicationEndsEveryRank(t *testing.T) {
	world, cut := comm.Local(4), errors.New("link down")
	var wg sync.WaitGroup
	for _, c := range world {
		job := cluster(2, 2)
		job.World, job.Shots = c, []int{0, 1, 2}
		job.Do = func(ctx context.Context, _ int) (scheduler.Result, error) {
			c.Abort(cut)
			<-ctx.Done()
			return scheduler.Result{}, nil
		}
		wg.Go(func() {
			if _, err := scheduler.New(job.Job).Run(t.Context(), job.Pass); !errors.Is(err, cut) {
				t.Errorf("got %v", err)
			}
		})
	}
	wg.Wait()
}

// recorder is a Heartbeat that counts the open waits and the bytes reported.
type recorder struct {
	waits, bytes atomic.Int64
}

func (r *recorder) Enter(string)         {}
func (r *recorder) Advance(_, bytes int) { r.bytes.Add(int64(bytes)) }
func (r *recorder) Waiting(int)          { r.waits.Add(1) }
func (r *recorder) Resumed()             { r.waits.Add(-1) }

// observed is a file layer that calls a function as it creates each file.
type observed struct {
	disk.FS
	creating func()
}

func (o *observed) Create(path string) (disk.File, error) {
	o.creating()
	return o.FS.Create(path)
}

func TestRankAtWorkOrAtTheDiskIsNotWaiting(t *testing.T) {
	f, heartbeat := newFixture(t, newSurvey(11, 3), cluster(1, 1)), &recorder{}
	busy := func() {
		if n := heartbeat.waits.Load(); n != 0 {
			t.Errorf("%d waits are open", n)
		}
	}
	f.job.Heartbeat, f.job.Pending, f.files = heartbeat, 0, &observed{f.files, busy}
	f.before(func(context.Context, int, int) error { busy(); return nil })
	_, err := f.resume(t)
	must(t, err)
	busy()
	if heartbeat.bytes.Load() == 0 {
		t.Error("no bytes were reported")
	}
}
