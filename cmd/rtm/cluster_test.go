package main

import (
	"testing"

	"rtm.example/rtm/internal/testutil/cluster"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// alternately runs four ranks, so that neighbours in rank order are under different switches.
func alternately(t *testing.T, c *cluster.Cluster, j rtmtest.Job, sets ...string) *child {
	return start(t, j, c.Command([]string{"n1", "n3", "n2", "n4"}, 4, "rtm", arguments(append(sets, halved, "compute.topology="+c.Topology)...)...))
}

func TestPlacementKeepsBordersOffTheUplink(t *testing.T) {
	c, j := cluster.New(t), rtmtest.New(t, 2, rtmtest.Line(2)...)
	const short = "propagation.time_step=0.0005" // so that the borders far outweigh the plan and the tiles
	want, _ := j.Migrate(1, short)
	for placement, crossing := range map[string][2]float64{"auto": {0, 0.05}, "rank-order": {1, 2}} {
		before := c.UplinkBytes()
		alternately(t, c, j, short, "compute.placement="+placement).want(0)
		rtmtest.WantSame(t, j.Image(), want, rtmtest.Rounding)
		bytes, borders := c.UplinkBytes()-before, report(t, j).Border.Bytes
		if share := float64(bytes) / float64(borders); share < crossing[0] || share > crossing[1] {
			t.Errorf("with %s placement the borders took %d bytes, and the uplink carried %d", placement, borders, bytes)
		}
	}
}

func TestACutUplinkGivesTheTimeoutMessage(t *testing.T) {
	for _, when := range []string{"before the start", "during the shots"} {
		t.Run(when, func(t *testing.T) {
			c, j := cluster.New(t), endless(t)
			if when == "before the start" {
				c.CutUplink()
			}
			job := alternately(t, c, j, "compute.timeout=4s", "output.save_every=0s")
			if when == "during the shots" {
				job.untilSaved(j, 1)
				c.CutUplink()
			}
			job.wantFailure("rtm: error:", "(compute.timeout)")
			rtmtest.WantText(t, job.String(), "on host n", "phase")
		})
	}
}
