//go:build !race

package main

import (
	"encoding/json"
	"syscall"
	"testing"

	"rtm.example/rtm/internal/rtmtest"
	"rtm.example/rtm/rtm/result"
)

func TestPeakMemoryStaysWithinTheBudget(t *testing.T) {
	rtmtest.Long(t)
	const budget = 160 << 20
	j := rtmtest.New(t, 3, rtmtest.Reflection(3, 1, 300))
	for _, method := range []string{"snapshots", "boundaries", "checkpoints"} {
		start(t, j, alone(t, arguments("propagation.spacing=[8, 8, 5]", "compute.memory=160MiB", "compute.scratch=.", "compute.wavefield="+method)...)).want(0)
		if r := report(t, j); r.PeakMemoryBytes > budget || r.PeakMemoryBytes < r.MemoryBytes/2 {
			t.Errorf("%s took %d bytes, and %d were planned", method, r.PeakMemoryBytes, r.MemoryBytes)
		}
	}
}

// Each shot has a megabyte of traces, so keeping a tenth as much for each would show.
func TestMemoryStaysFlatOver200Shots(t *testing.T) {
	rtmtest.Long(t)
	const noise = 16 << 20
	j, shot := rtmtest.New(t, 2), rtmtest.Reflection(2, 0, 300)
	for i, trace := range shot.Traces {
		shot.Traces[i] = append(trace, make([]float32, 8000)...)
	}
	for shot.Number = 1; shot.Number <= 200; shot.Number++ {
		j.WriteShots(shot)
	}
	peak := func(shots string) int {
		start(t, j, alone(t, arguments("data.shots="+shots, "data.max_time=0.3", "source.peak_frequency=10")...)).want(0)
		return report(t, j).PeakMemoryBytes
	}
	if few, all := peak("1-30"), peak("all"); all > few+noise {
		t.Errorf("30 shots took %d bytes, and 200 took %d", few, all)
	}
}

func TestPlanningTheDesignTarget(t *testing.T) {
	j := rtmtest.New(t, 2)
	j.WriteFile("run.toml", []byte(`
model = { vp = 2000, shape = [2000, 2000, 1000], spacing = [10, 10, 10] }
source.peak_frequency = 15
propagation.spacing = "model"
compute = { device = "cpu", memory = "64GiB", wavefield = "checkpoints" }

[survey]
sources = { first = [2000, 2000, 10], step = [160, 160], count = [100, 100] }
receivers = { first = [-2000, -1250, 12], step = [10, 10], count = [400, 250], moving = true }
duration = 8.0
interval = 0.004
`))
	c := start(t, j, alone(t, "plan", "-config", "run.toml", "-ranks", "150000", "-json"))
	c.want(0)
	if peak := c.cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss; peak > 1<<20 {
		t.Errorf("planning took %d KiB of memory", peak)
	}
	var p result.Plan
	rtmtest.Must(t, json.Unmarshal([]byte(c.String()), &p))
	if p.Shots != 10_000 || p.Traces != 1e9 || p.Ranks != 150_000 || len(p.Groups)*p.RanksPerShot != p.Ranks || p.MemoryBytes > 64<<30 {
		t.Errorf("%d shots of %d traces go to %d groups of %d ranks, with %d bytes each", p.Shots, p.Traces, len(p.Groups), p.RanksPerShot, p.MemoryBytes)
	}
}
