package bench

import (
	"math"
	"slices"
	"testing"
	"time"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/cpu"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/device/tune"
	"rtm.example/rtm/internal/sys/energy"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm/result"
)

// A faultyCPU skips a plane when its tiles are small, and uses the least energy with tiles of 2 MiB.
// Like a GPU, it spends much energy on compiling the first time that it runs a box with a tuning.
type faultyCPU struct {
	*cpu.Device
	tuning device.Tuning
	joules float64
	met    map[work]bool
}

type work struct {
	tuning device.Tuning
	on     grid.Box
}

func (q *faultyCPU) Tune(t device.Tuning) { q.tuning = t; q.Device.Tune(t) }

func (q *faultyCPU) Lap() (r energy.Reading) {
	r.Joules, q.joules = q.joules, 0
	return r
}

func (q *faultyCPU) Stream(urgent bool) (device.Stream, error) {
	s, err := q.Device.Stream(urgent)
	return faultyStream{s, q}, err
}

func (q *faultyCPU) NewProgram() device.Program { return new(plainProgram) }

// A plainProgram keeps its operations as they are, so that faultyStream sees them at each execution.
type plainProgram struct {
	on  []grid.Box
	ops []device.Op
}

func (p *plainProgram) Compile(on []grid.Box, ops []device.Op) {
	p.on, p.ops = slices.Clone(on), slices.Clone(ops)
}

func (s faultyStream) Execute(compiled device.Program, extra []device.Op) {
	p := compiled.(*plainProgram)
	s.Run(p.on, slices.Concat(p.ops, extra))
}

type faultyStream struct {
	device.Stream
	cpu *faultyCPU
}

func (s faultyStream) Run(on []grid.Box, ops []device.Op) {
	for i := range ops {
		if w := (work{s.cpu.tuning, ops[i].On}); !s.cpu.met[w] {
			s.cpu.met[w], s.cpu.joules = true, s.cpu.joules+1000
		}
		if ops[i].Kind == kernel.DensityStep {
			joules := 2.0
			if s.cpu.tuning.CacheKiB == 2048 {
				joules = 1
			}
			s.cpu.joules += joules * float64(len(on))
			if s.cpu.tuning.CacheKiB == 256 {
				ops[i].On.Max[grid.X]--
			}
		}
	}
	s.Stream.Run(on, ops)
}

func TestTheSearchRejectsAWrongKernelAndMinimisesJoules(t *testing.T) {
	d := &faultyCPU{Device: cpu.Open(cpu.Variants()[0], 1), met: map[work]bool{}}
	defer d.Close()
	shape, g := grid.Index{50, 50, 50}, energyGauge(d)
	g.shortest = time.Nanosecond
	var rejected []int
	best, err := search(t.Context(), newBenchJob(d, 0, Scheme(shape, 4, "density"), shape), g, func(c tune.Trial) {
		if c.Rejection != nil {
			rejected = append(rejected, c.Tuning.CacheKiB)
		} else if c.Cost < 0.49 || c.Cost > 1.01 {
			t.Errorf("%v costs %g of the default, want 1 or a half", c.Tuning, c.Cost)
		}
	})
	if err != nil || best.Tuning != (device.Tuning{CacheKiB: 2048}) || math.Abs(best.Cost-0.5) > 1e-9 || len(rejected) != 1 || rejected[0] != 256 {
		t.Errorf("the winner is %+v, with %v rejected and the error %v", best, rejected, err)
	}
}

func TestABenchmarkUsesWhatTuningFound(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	w := result.Workload{Physics: "tti", Shape: []int{200, 200}, Order: 8, Device: "cpu", Threads: 1}
	before, err := Run(t.Context(), result.Bench{Workload: w, Steps: 1})
	rtmtest.Must(t, err)
	tuned, err := Tune(t.Context(), result.Tune{Workload: w, For: "time"}, func(c result.Candidate) {
		if c.Rejected != "" {
			t.Error(c)
		}
	})
	rtmtest.Must(t, err)
	after, err := Run(t.Context(), result.Bench{Workload: w, Steps: 1})
	if err != nil || before.Tuning != "" || after.Tuning != tuned.Winner.Tuning || len(tuned.Candidates) == 0 {
		t.Errorf("%+v was found; the benchmark had %q and then %q, with the error %v", tuned, before.Tuning, after.Tuning, err)
	}
	_, err = Tune(t.Context(), result.Tune{Workload: w, For: "money"}, nil)
	rtmtest.WantRefusal(t, err, "-for money", "energy")
	t.Setenv("XDG_CACHE_HOME", tuned.Cache)
	_, err = Tune(t.Context(), result.Tune{Workload: w, For: "time"}, nil)
	rtmtest.WantRefusal(t, err, "XDG_CACHE_HOME")
}
