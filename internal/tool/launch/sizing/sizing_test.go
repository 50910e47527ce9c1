package sizing

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/tool/launch/target"
	"rtm.example/rtm/rtm/config"
)

// survey plans 48 like shots in 3D.
func survey(t *testing.T) (*plan.Plan, config.Compute) {
	c := config.Default()
	c.Model.VP.Constant, c.Model.Shape, c.Model.Spacing = 2000, []int{60, 60, 30}, []float64{100, 100, 100}
	c.Source.PeakFrequency, c.Output.Image = 10, filepath.Join(t.TempDir(), "image.sgy")
	c.Survey = &config.Survey{
		Sources:   config.Array{First: []float64{2900, 2900, 20}, Step: []float64{10, 10}, Count: []int{8, 6}},
		Receivers: config.Array{First: []float64{0, 0, 20}, Step: []float64{500, 500}, Count: []int{10, 10}},
		Duration:  4, Interval: 0.004,
	}
	p, err := plan.Make(t.Context(), plan.Preview, c, 1)
	if err != nil {
		t.Fatal(err)
	}
	return p, c.Compute
}

func cluster() target.Target {
	return target.Target{
		Name: "t", Kind: target.Slurm, MaxNodes: 64, CoresPerNode: 32, GPUsPerNode: 2, NodesPerSwitch: 4,
		TimeLimit: target.Duration{Duration: time.Hour}, SaveBefore: target.Duration{Duration: time.Minute},
	}
}

func TestDeadlineTakesTheFewestNodes(t *testing.T) {
	p, c := survey(t)
	choose := func(on target.Target, deadline time.Duration) Size {
		s, err := Choose(t.Context(), p, c, on, deadline)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	one := choose(cluster(), 0)
	if one.Nodes != 1 || one.Ranks != 2 || one.Wall(cluster()) < one.Estimate+time.Minute {
		t.Fatalf("without a deadline the size is %+v", one)
	}
	// Ten GPUs would take five rounds of shots, and twelve take four, where two took 24.
	s := choose(cluster(), one.Estimate*9/48)
	if switches, _ := s.Switches(cluster()); s.Nodes != 6 || s.Ranks != 12 || switches != 2 {
		t.Errorf("the size is %+v on %d switches, want 6 nodes on 2", s, switches)
	}
	if _, err := Choose(t.Context(), p, c, cluster(), one.Estimate/1000); err == nil || !strings.Contains(err.Error(), "cannot be met") {
		t.Errorf("an impossible deadline gives %v", err)
	}
	small := cluster()
	small.GPUsPerNode, small.MemoryPerGPU = 1, 300<<20
	if s := choose(small, 0); s.Nodes < 2 || s.RanksPerShot < 2 {
		t.Errorf("on cards too small for a shot the size is %+v", s)
	}
}

func TestAShotMustFitInOneRun(t *testing.T) {
	p, c := survey(t)
	on := cluster()
	on.GPUsPerNode, on.CoresPerNode = 0, 1
	one, err := Choose(t.Context(), p, c, on, 1000*time.Hour)
	if err != nil || one.Nodes != 1 {
		t.Fatalf("with time to spare the size is %+v, %v", one, err)
	}
	on.TimeLimit.Duration = on.SaveBefore.Duration + one.Estimate/48*3/4
	if s, err := Choose(t.Context(), p, c, on, 1000*time.Hour); err != nil || s.RanksPerShot < 2 {
		t.Errorf("with runs shorter than a shot the size is %+v, %v", s, err)
	}
	on.Nodes = 1
	if _, err := Choose(t.Context(), p, c, on, 0); err == nil || !strings.Contains(err.Error(), "t.time_limit") {
		t.Errorf("a job that could save no shot gives %v", err)
	}
}

func TestCountsAreReconciled(t *testing.T) {
	for name, c := range map[string]struct {
		on      target.Target
		node    Node
		perShot int
		want    nodeCounts // zero for a refusal
	}{
		"a rank per GPU":        {target.Target{Kind: target.Slurm, MaxNodes: 9}, Node{Cores: 64, GPUs: 8}, 0, nodeCounts{1, 9, 1, 8}},
		"a rank per 16 cores":   {target.Target{Kind: target.Slurm, MaxNodes: 9}, Node{Cores: 64}, 0, nodeCounts{1, 9, 1, 4}},
		"whole groups":          {target.Target{Kind: target.Slurm, MaxNodes: 9}, Node{Cores: 64, GPUs: 4}, 6, nodeCounts{3, 9, 3, 4}},
		"a group on one host":   {target.Target{Kind: target.Local}, Node{Cores: 8}, 4, nodeCounts{1, 1, 1, 4}},
		"fixed ranks":           {target.Target{Kind: target.Slurm, MaxNodes: 9, Ranks: 5}, Node{Cores: 2}, 0, nodeCounts{3, 3, 1, 2}},
		"ranks over hosts":      {target.Target{Kind: target.Hosts, Hosts: []string{"a", "b"}, Ranks: 6}, Node{Cores: 8}, 0, nodeCounts{2, 2, 1, 3}},
		"more nodes than hosts": {target.Target{Kind: target.Hosts, Hosts: []string{"a"}, Nodes: 2}, Node{Cores: 8}, 0, nodeCounts{}},
		"more nodes than ranks": {target.Target{Kind: target.Slurm, MaxNodes: 9, Nodes: 3, Ranks: 2}, Node{Cores: 8}, 0, nodeCounts{}},
	} {
		got, err := allowedCounts(c.on, c.node, c.perShot)
		if (err != nil) != (c.want == nodeCounts{}) || err == nil && got != c.want {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, err, c.want)
		}
	}
}

func TestSearchAgreesWithTryingEveryCount(t *testing.T) {
	const shots = 1000
	try := func(nodes int) (Size, error) {
		if nodes < 6 {
			return Size{}, errors.New("too little memory")
		}
		return Size{Nodes: nodes, Ranks: nodes, RanksPerShot: 1, Estimate: time.Duration(ceilDiv(shots, nodes))}, nil
	}
	r := nodeCounts{min: 3, max: 700, step: 3}
	for limit := time.Duration(2); limit < 200; limit++ {
		want := 6
		for time.Duration(ceilDiv(shots, want)) > limit {
			want += r.step
		}
		if s, err := r.fewest(limit, shots, try); err != nil || s.Nodes != want {
			t.Errorf("within %d: got %d nodes, %v; want %d", limit, s.Nodes, err, want)
		}
	}
}
