package rtm_test

import (
	"math"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

const (
	mirror    = "imaging.mirror=true"
	inWater   = "model.vp=$/water.npy"
	water     = 1500.0 // m/s
	nodeDepth = 200.0  // m, which is 53 m above the reflector
)

// waterJob returns a job whose water.npy is all water.
func waterJob(t *testing.T, dims int, shots ...rtmtest.Shot) rtmtest.Job {
	j := rtmtest.New(t, dims, shots...)
	j.WriteModel("water.npy", dims, func(_, _ float64) float64 { return water })
	return j
}

// nodeShot returns a shot in water as nodes record it: the reflection on its way up, or on its way
// down again from the sea surface.
func nodeShot(dims, number int, source grid.Point, nodes []grid.Point, down bool) rtmtest.Shot {
	sign := 1.0
	if down {
		sign = -1 // the sea surface reverses the wave, and mirrors the node's depth
	}
	s := rtmtest.Shot{Number: number, Source: source, Receivers: nodes}
	for _, node := range nodes {
		path := 2*rtmtest.Reflector - source[grid.Z] - sign*node[grid.Z]
		r := math.Hypot(math.Hypot(node[grid.X]-source[grid.X], node[grid.Y]-source[grid.Y]), path)
		s.Traces = append(s.Traces, rtmtest.Exact(dims, r*rtmtest.Velocity/water, 200))
	}
	return s.Scaled(sign)
}

// sailLine returns shots every 15 m over two nodes 680 m apart.
func sailLine(down bool) (shots []rtmtest.Shot) {
	for x := 0.0; x <= 1080; x += 15 {
		shots = append(shots, nodeShot(2, len(shots)+1, grid.Point{x, 0, rtmtest.Stations},
			[]grid.Point{{200, 0, nodeDepth}, {880, 0, nodeDepth}}, down))
	}
	return shots
}

// denseNodeShot returns one shot over nodes every 20 m.
func denseNodeShot(dims int, width float64) rtmtest.Shot {
	s := rtmtest.Spread(dims, 1, width/2, width)
	for i := range s.Receivers {
		s.Receivers[i][grid.Z] = nodeDepth
	}
	return nodeShot(dims, 1, s.Source, s.Receivers, true)
}

func TestTheMirrorFillsTheGapBetweenNodes(t *testing.T) {
	t.Parallel()
	sets := []string{
		inWater, "data.gather=receiver", "model.spacing=[18, 10]", "imaging.aperture=inf",
		"imaging.laplacian=true", everyMetre(2),
	}
	midway := func(image rtmtest.Array) float32 { // as a part of the reflector under a node
		at := func(x int) float32 {
			return slices.Max(image.Trace(x / 20)[rtmtest.Reflector-10 : rtmtest.Reflector+10])
		}
		return at(540) / at(200)
	}
	up, _ := waterJob(t, 2, sailLine(false)...).Migrate(1, sets...)
	down, _ := waterJob(t, 2, sailLine(true)...).Migrate(1, append(sets, mirror)...)
	wantEvent(t, down, rtmtest.Reflector, 0)
	t.Logf("midway between the nodes, the up-going wave has %.2f of the reflector, and the mirror %.2f",
		midway(up), midway(down))
	if !(midway(up) < 0.1 && midway(down) > 0.7) {
		t.Error("want a gap, and none")
	}
}

func TestTheMirrorImagesShotGathersWhereverTheModelStarts(t *testing.T) {
	t.Parallel()
	j := waterJob(t, 2, denseNodeShot(2, 1080))
	j.WriteModel("above.npy", 2, twoLayers(3000, 30, water))
	solidAboveTheSea := []string{"model.vp=$/above.npy", "model.axes.vp=x,z", "model.origin=[0, -60]"}
	for first, sets := range map[float64][]string{
		0:   {inWater},
		5:   {inWater, "model.origin=[0, 5]"},
		-60: solidAboveTheSea,
	} {
		image, _ := j.Migrate(1, append(sets, mirror, "model.spacing=[18, 10]", everyMetre(2))...)
		wantEvent(t, image, rtmtest.Reflector-first, 0)
	}
}

func TestTheMirrorImagesIn3D(t *testing.T) {
	t.Parallel()
	rtmtest.Long(t)
	image, _ := waterJob(t, 3, denseNodeShot(3, rtmtest.Width)).Migrate(2, ranksPerShot(2),
		inWater, mirror, "propagation.max_frequency=40", everyMetre(3))
	wantEvent(t, image, rtmtest.Reflector, 0)
}

func TestTheMirrorGivesOneImageOnAnyRanksDeviceAndReplay(t *testing.T) {
	j := waterJob(t, 2, sailLine(true)[:40]...)
	j.WriteModel("epsilon.npy", 2, func(_, z float64) float64 { return min(max(z-260, 0)/500, 0.2) })
	for name, medium := range map[string][]string{
		"isotropic": nil,
		"tti":       {"model.epsilon=$/epsilon.npy", "model.delta=0", "model.tilt=20", "model.density=1030"},
	} {
		t.Run(name, func(t *testing.T) {
			if medium != nil {
				rtmtest.Long(t)
			}
			sets := append(medium, inWater, mirror, "data.gather=receiver", inverseScattering)
			want, _ := j.Migrate(1, sets...)
			for replay, misfit := range map[string]float64{"boundaries": 0.02, "checkpoints": 1e-4} {
				got, _ := j.Migrate(4, append(sets, ranksPerShot(4), "compute.wavefield="+replay)...)
				rtmtest.WantSame(t, got, want, misfit)
			}
			if medium == nil && need.Long() {
				eachDevice(t, func(t *testing.T, device string) {
					got, _ := j.Migrate(1, append(sets, device)...)
					rtmtest.WantSame(t, got, want, 1e-3)
				})
			}
		})
	}
}

func TestAMirroredRunResumesOnlyWithTheMirror(t *testing.T) {
	t.Parallel()
	first, second := denseNodeShot(2, rtmtest.Width), denseNodeShot(2, rtmtest.Width).Scaled(2)
	second.Number = 2
	want, _ := waterJob(t, 2, first, second).Migrate(1, inWater, mirror)
	j := waterJob(t, 2, first, second.Scaled(math.NaN()))
	_, err := j.Try(1, inWater, mirror)
	rtmtest.WantFailure(t, err, "1 shot failed")
	j.WriteShots(second)
	_, err = j.Try(1, inWater)
	rtmtest.WantRefusal(t, err, "imaging.mirror", "-discard-state")
	got, report := j.Migrate(2, inWater, mirror)
	rtmtest.WantSame(t, got, want, rtmtest.Rounding)
	wantCounts(t, report, 1, 1)
}

// The water's speed rises from 1410 m/s at the surface to 1590 m/s at 100 m. The rays are taken to
// be straight, which errs only to second order, so a leg's time is its length times its mean slowness.
func TestTheMirrorImageOfTheWaterHasItsSpeedAtEachDepth(t *testing.T) {
	t.Parallel()
	speed := func(_, z float64) float64 { return 1410 + 1.8*min(z, 100) }
	verticalTime := func(from, to float64) (seconds float64) {
		for z := from + 0.5; z < to; z++ {
			seconds += 1 / speed(0, z)
		}
		return seconds
	}
	const vertical = 2*rtmtest.Reflector - rtmtest.Stations + nodeDepth
	seconds := verticalTime(rtmtest.Stations, rtmtest.Reflector) + verticalTime(0, rtmtest.Reflector) +
		verticalTime(0, nodeDepth)
	shot := denseNodeShot(2, 1080)
	for i, node := range shot.Receivers {
		length := math.Hypot(node[grid.X]-shot.Source[grid.X], vertical)
		shot.Traces[i] = rtmtest.Exact(2, rtmtest.Velocity*seconds*length/vertical, 200)
	}
	j := rtmtest.New(t, 2, shot.Scaled(-1))
	j.WriteModel("vp.npy", 2, speed)
	image, _ := j.Migrate(1, mirror, "model.spacing=[18, 10]", everyMetre(2))
	wantEvent(t, image, rtmtest.Reflector, 0)
}
