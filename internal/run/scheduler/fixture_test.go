package scheduler_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/run/restart"
	"rtm.example/rtm/internal/run/scheduler"
	"rtm.example/rtm/internal/sys/disk"
	"rtm.example/rtm/internal/sys/disk/disktest"
)

// A survey has shots whose images are whole numbers on random boxes, so that any order of summing is exact.
type survey struct {
	stack.Manifest
	seed  uint64
	shots int
}

func newSurvey(seed uint64, shots int) survey {
	return survey{stack.Manifest{
		Grid:        grid.Grid{Dims: 3, Shape: grid.Index{13, 7, 9}, Spacing: grid.Point{10, 10, 5}},
		Components:  []string{"image", "illumination"},
		Fingerprint: map[string]string{"source.peak_frequency": "12"},
		Tile:        grid.Index{5, 4, 9},
	}, seed, shots}
}

func (s survey) aperture(shot int) (b grid.Box) {
	r := rand.New(rand.NewPCG(s.seed, uint64(shot)))
	for a, n := range s.Grid.Shape {
		b.Min[a] = r.IntN(n) - 1
		b.Max[a] = b.Min[a] + 2 + r.IntN(n)
	}
	return b
}

func value(shot, component int, i grid.Index) float32 {
	return float32(1 + (shot*31+component*17+i[0]*7+i[1]*3+i[2])%101)
}

// result is the share of a shot of rank i of n.
func (s survey) result(shot, i, n int) scheduler.Result {
	b := s.aperture(shot)
	width := b.Size()[grid.X]
	block := grid.NewBlock(b.Slab(grid.X, b.Min[grid.X]+width*i/n, b.Min[grid.X]+width*(i+1)/n))
	return scheduler.Result{Shot: stack.Shot{ID: strconv.Itoa(shot), Number: shot}, Parts: func(add func(stack.Part)) error {
		for c := range s.Components {
			for cell := range block.Box.All() {
				block.Data[block.Offset(cell)] = value(shot, c, cell)
			}
			add(stack.Part{Component: c, Block: block})
		}
		return nil
	}}
}

func numbers(shots []stack.Shot) (list []int) {
	for _, s := range shots {
		list = append(list, s.Number)
	}
	slices.Sort(list)
	return list
}

// all lists the shots, but for some.
func (s survey) all(but ...int) (shots []int) {
	for shot := range s.shots {
		if !slices.Contains(but, shot) {
			shots = append(shots, shot)
		}
	}
	return shots
}

// stacked checks that dir holds the serial sum of the shots that it lists, and returns them.
func (s survey) stacked(t *testing.T, dir string) []int {
	t.Helper()
	st, err := stack.Open(dir)
	must(t, err)
	defer st.Close()
	shots := numbers(st.Manifest().Shots)
	for c := range s.Components {
		got, want := grid.NewBlock(s.Grid.Box()), grid.NewBlock(s.Grid.Box())
		must(t, st.Add(c, got))
		for _, shot := range shots {
			for i := range s.aperture(shot).Intersect(want.Box).All() {
				want.Data[want.Offset(i)] += value(shot, c, i)
			}
		}
		if !slices.Equal(got.Data, want.Data) {
			t.Fatalf("component %d in %s is not the sum of its shots %v", c, dir, shots)
		}
	}
	return shots
}

func (s survey) expect(t *testing.T, dir string, shots []int) {
	t.Helper()
	if got := s.stacked(t, dir); !slices.Equal(got, shots) {
		t.Fatalf("%s holds shots %v, want %v", dir, got, shots)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// settings describe a job of one pass.
type settings struct {
	scheduler.Job
	scheduler.Pass
}

// cluster lays ranks out in order, with 8 on a host and 16 hosts on a switch.
func cluster(groups, each int) settings {
	job := settings{
		Job:  scheduler.Job{Groups: make([][]int, groups)},
		Pass: scheduler.Pass{SaveEvery: time.Hour, Pending: 1 << 30},
	}
	for r := range groups * each {
		job.Groups[r/each] = append(job.Groups[r/each], r)
		job.Hosts = append(job.Hosts, fmt.Sprint("node", r/8))
		job.Switches = append(job.Switches, fmt.Sprint("leaf", r/128))
	}
	return job
}

// ragged deals ranks at random to groups, hosts and switches of uneven sizes.
func ragged(r *rand.Rand, size int) settings {
	job := settings{Pass: scheduler.Pass{
		SaveEvery: []time.Duration{0, time.Millisecond, time.Hour}[r.IntN(3)],
		Pending:   []int{0, 3000, 1 << 30}[r.IntN(3)],
	}}
	largest, hosts := 1+r.IntN(5), 1+r.IntN(size)
	for ranks := r.Perm(size); len(ranks) > 0; {
		n := 1 + r.IntN(min(largest, len(ranks)))
		job.Groups, ranks = append(job.Groups, ranks[:n]), ranks[n:]
	}
	for range size {
		host := r.IntN(hosts)
		job.Hosts = append(job.Hosts, fmt.Sprint("node", host))
		job.Switches = append(job.Switches, []string{"", "", "", "leaf1", "leaf2"}[host%5])
	}
	return job
}

// counting counts one rank's messages.
type counting struct {
	comm.Comm
	sent, received atomic.Int64
}

func (c *counting) Send(to, tag int, b []byte) comm.Request {
	c.sent.Add(1)
	return c.Comm.Send(to, tag, b)
}

func (c *counting) Recv(from, tag int, b []byte) comm.Request {
	c.received.Add(1)
	return c.Comm.Recv(from, tag, b)
}

// A fixture runs a survey as the engine does.
type fixture struct {
	survey
	job     settings
	dir     string
	files   disk.FS
	tweak   func(rank int, job *settings) // changes one rank's job
	busiest int                           // the most messages of any rank in the last run
}

func newFixture(t *testing.T, s survey, job settings) *fixture {
	return &fixture{survey: s, job: job, dir: filepath.Join(t.TempDir(), "image.work"), files: &disktest.FS{}}
}

// resume runs the shots that are not saved yet.
func (f *fixture) resume(t *testing.T) (scheduler.Outcome, error) {
	t.Helper()
	work, err := restart.Claim(f.dir, f.Manifest, restart.Options{Files: f.files})
	must(t, err)
	defer func() { must(t, work.Release()) }()
	return f.run(t, work)
}

// run checks that all ranks return the same, and that every send met a receive.
func (f *fixture) run(t *testing.T, work *restart.Work) (scheduler.Outcome, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	shared := f.job
	shared.Manifest, shared.Files, shared.Shots = f.Manifest, f.files, f.all()
	if work != nil {
		shared.Dir, shared.Shots = f.dir, f.all(numbers(work.Shots())...)
	}
	world := comm.Local(len(shared.Hosts))
	counts, outcomes, errs := make([]counting, len(world)), make([]scheduler.Outcome, len(world)), make([]error, len(world))
	var wg sync.WaitGroup
	for _, group := range shared.Groups {
		for i, rank := range group {
			job := shared
			counts[rank].Comm = world[rank]
			job.World = &counts[rank]
			job.Do = func(_ context.Context, shot int) (scheduler.Result, error) { return f.result(shot, i, len(group)), nil }
			if rank == 0 {
				job.Work = work
			}
			if f.tweak != nil {
				f.tweak(rank, &job)
			}
			wg.Go(func() { outcomes[rank], errs[rank] = scheduler.New(job.Job).Run(ctx, job.Pass) })
		}
	}
	wg.Wait()
	unmatched := int64(0)
	for r := range world {
		if !reflect.DeepEqual(outcomes[r], outcomes[0]) || !reflect.DeepEqual(errs[r], errs[0]) {
			t.Fatalf("rank %d got %+v, %v, but rank 0 got %+v, %v", r, outcomes[r], errs[r], outcomes[0], errs[0])
		}
		unmatched += counts[r].sent.Load() - counts[r].received.Load()
		f.busiest = max(f.busiest, int(counts[r].sent.Load()+counts[r].received.Load()))
	}
	must(t, ctx.Err())
	if unmatched != 0 {
		t.Fatalf("there were %d more sends than receives", unmatched)
	}
	return outcomes[0], errs[0]
}

// before makes every rank call hook ahead of each shot, and end the shot with its error.
func (f *fixture) before(hook func(ctx context.Context, rank, shot int) error) {
	earlier := f.tweak
	f.tweak = func(rank int, job *settings) {
		if earlier != nil {
			earlier(rank, job)
		}
		do := job.Do
		job.Do = func(ctx context.Context, shot int) (scheduler.Result, error) {
			if err := hook(ctx, rank, shot); err != nil {
				return scheduler.Result{}, err
			}
			return do(ctx, shot)
		}
	}
}
