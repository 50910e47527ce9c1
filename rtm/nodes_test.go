package rtm_test

import (
	"math"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// slopingNodeShots returns shots every 20 m, each recorded by two nodes on a sloping sea floor.
func slopingNodeShots() (shots []rtmtest.Shot) {
	for x := 0.0; x <= 1080; x += 20 {
		s := rtmtest.Shot{Number: len(shots) + 1, Source: grid.Point{x, 0, rtmtest.Stations},
			Receivers: []grid.Point{{500, 0, 60}, {580, 0, 74}}}
		for _, node := range s.Receivers {
			down, up := rtmtest.Reflector-rtmtest.Stations, rtmtest.Reflector-node[grid.Z]
			s.Traces = append(s.Traces, rtmtest.Exact(2, math.Hypot(node[grid.X]-x, down+up), 126))
		}
		shots = append(shots, s)
	}
	return shots
}

func TestANodeSurveyImagesAFlatReflectorAtItsDepth(t *testing.T) {
	j := rtmtest.New(t, 2, slopingNodeShots()...)
	image, report := j.Migrate(1, "data.gather=receiver", "model.spacing=[18, 10]", everyMetre(2))
	wantEvent(t, image, rtmtest.Reflector, 0)
	wantCounts(t, report, 0, 2)
}
