package preview_test

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/plot/picture"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/internal/tool/preview"
	"rtm.example/rtm/rtm"
)

func figure(t *testing.T, j rtmtest.Job, sets ...string) picture.Figure {
	t.Helper()
	p, err := plan.Make(t.Context(), plan.Preview, j.Config(sets...), 1)
	rtmtest.Must(t, err)
	f, err := preview.Figure(p, nil, "")
	rtmtest.Must(t, err)
	return f
}

func marks(t *testing.T, p picture.Plot, name string) []picture.XY {
	t.Helper()
	i := slices.IndexFunc(p.Marks, func(m picture.Marks) bool { return strings.HasPrefix(m.Name, name) })
	if i < 0 || len(p.Marks[i].Points) == 0 {
		t.Fatalf("%q has no marks named %q", p.Heading, name)
	}
	return p.Marks[i].Points
}

// peakAt returns the time and value of the largest magnitude at an offset.
func peakAt(p picture.Plot, offset float64) (time float64, value float32) {
	for t := 0.0; t < 0.5; t += 0.0005 {
		if v := p.Raster.At(picture.XY{X: offset, Y: t}); max(v, -v) > max(value, -value) {
			time, value = t, v
		}
	}
	return time, value
}

// direct returns a shot at 300 m that holds the direct wave to receivers 140 m below it, fired at 60 ms.
func direct() rtmtest.Shot {
	s := rtmtest.Reflection(2, 1, 300)
	for i := range s.Receivers {
		g := &s.Receivers[i]
		g[grid.Z] += 140
		s.Traces[i] = rtmtest.Exact(3, math.Hypot(g[grid.X]-300, 140), 100)
	}
	s.Start = 0.06
	return s
}

func TestThePredictionFollowsTheDirectWaveOnlyIfTheKeysAreRight(t *testing.T) {
	j := rtmtest.New(t, 2, direct())
	for set, miss := range map[string]float64{"source.delay=0.06": 0, "source.delay=0": 0.06, "data.receiver_depth=10": 0.07} {
		recorded, worst := figure(t, j, "source.delay=0.06", set).Rows[1].Plots[0], 0.0
		for _, p := range marks(t, recorded, "Predicted") {
			time, _ := peakAt(recorded, p.X)
			worst = max(worst, math.Abs(time-p.Y))
		}
		if math.Abs(worst-miss) > 0.0025 {
			t.Errorf("with %s the prediction misses by %.4f s, want %g", set, worst, miss)
		}
	}
}

func TestThePredictionFollowsTheMedium(t *testing.T) {
	j := rtmtest.New(t, 2, direct())
	j.WriteModel("layers.npy", 2, func(_, z float64) float64 { return 1500 + 5*z })
	elliptic := []string{"model.epsilon=0.3", "model.delta=0.3"}
	for _, c := range []struct {
		sets         []string
		offset, want float64
	}{
		{[]string{"model.vp=$/layers.npy"}, 0, math.Log(2250.0/1550) / 5},
		{elliptic, 300, math.Sqrt(140*140+300*300/1.6) / 2000},
		{append(elliptic, "model.tilt=45"), 140, 140 * math.Sqrt2 / 2000},
		{append(elliptic, "model.tilt=45"), -140, 140 * math.Sqrt(2/1.6) / 2000},
	} {
		points := marks(t, figure(t, j, c.sets...).Rows[1].Plots[0], "Predicted")
		if got := points[slices.IndexFunc(points, func(p picture.XY) bool { return p.X == c.offset })].Y; math.Abs(got-c.want) > 5e-4 {
			t.Errorf("%v: the wave reaches offset %g at %.4f s, want %.4f", c.sets, c.offset, got, c.want)
		}
	}
}

func TestTheShotIsDrawnAsItIsConditioned(t *testing.T) {
	row := figure(t, rtmtest.New(t, 2, direct()), "data.polarity=reversed", "data.mute=[[100, 0], [120, 0.4]]", "data.offsets=[0, 200]").Rows[1]
	wantTime, _ := peakAt(row.Plots[0], 0)
	time, value := peakAt(row.Plots[1], 0)
	if want := -1 / (4 * math.Pi * 140); math.Abs(time-wantTime) > 0.003 || math.Abs(float64(value)/want-1) > 0.05 {
		t.Errorf("the nearest trace peaks with %g at %g s, want %g at %g s", value, time, want, wantTime)
	}
	for _, offset := range []float64{-160, 300} {
		if _, left := peakAt(row.Plots[1], offset); math.Abs(float64(left/value)) > 1e-3 {
			t.Errorf("the trace at %g m is muted or cut, but is drawn with %g", offset, left)
		}
	}
}

func TestStationsAndAxesLieOnTheModel(t *testing.T) {
	far := func(p grid.Point) grid.Point {
		return grid.Point{p[grid.X] + 450_000, p[grid.Y] + 6_477_000, p[grid.Z]}
	}
	j := rtmtest.New(t, 3, rtmtest.Reflection(3, 1, 200).Moved(far))
	plots := figure(t, j, "model.origin=[450000, 6477000, 0]", "model.epsilon=0.1", "model.delta=0", "model.tilt=30", "model.tilt_sign=-1").Rows[0].Plots
	if got, want := marks(t, plots[2], "Sources"), []picture.XY{{X: 450_200, Y: 6_477_300}}; !slices.Equal(got, want) {
		t.Errorf("the sources are at %v on the map, want %v", got, want)
	}
	for i, want := range []float64{-math.Tan(math.Pi / 6), 0} {
		for ends := range slices.Chunk(marks(t, plots[i], "Symmetry"), 2) {
			if lean := (ends[1].X - ends[0].X) / (ends[1].Y - ends[0].Y); math.Abs(lean-want) > 1e-4 {
				t.Fatalf("in %q an axis moves %g sideways for each metre down, want %g", plots[i].Heading, lean, want)
			}
		}
	}
}

func TestTheWaveletFitsTheTraceOnlyIfThePolarityIsRight(t *testing.T) {
	j := rtmtest.New(t, 2, direct().Scaled(-1))
	largest := func(points []picture.XY) float64 {
		return slices.MaxFunc(points, func(a, b picture.XY) int { return cmp.Compare(math.Abs(a.Y), math.Abs(b.Y)) }).Y
	}
	for polarity, want := range map[string]float64{"normal": -1, "reversed": 1} {
		closeUp := figure(t, j, "source.delay=0.06", "data.polarity="+polarity).Rows[2].Plots[0]
		trace, wavelet := largest(marks(t, closeUp, "Recorded")), largest(marks(t, closeUp, "Wavelet"))
		if math.Abs(trace-want) > 0.01 || math.Abs(wavelet-1) > 0.01 {
			t.Errorf("with the polarity %s the trace peaks at %g and the wavelet at %g, want %g and 1",
				polarity, trace, wavelet, want)
		}
	}
}

func TestReceiversDownAWellAreDrawnByDepth(t *testing.T) {
	s := direct()
	for i := range s.Receivers {
		s.Receivers[i] = grid.Point{300, 0, 70 + 10*float64(i)}
		s.Traces[i] = rtmtest.Exact(3, s.Receivers[i][grid.Z]-rtmtest.Stations, 100)
	}
	recorded := figure(t, rtmtest.New(t, 2, s), "source.delay=0.06").Rows[1].Plots[0]
	for _, depth := range []float64{110, 310} {
		want := 0.06 + (depth-rtmtest.Stations)/rtmtest.Velocity
		if got, _ := peakAt(recorded, depth); math.Abs(got-want) > 0.0021 || recorded.Across.Label != "Receiver depth (m)" {
			t.Errorf("at %g on the axis %q the trace peaks at %g s, want %g", depth, recorded.Across.Label, got, want)
		}
	}
}

func TestTheTopOfEachCoarserBlockIsDrawnAcrossTheModel(t *testing.T) {
	j := rtmtest.New(t, 2, direct())
	j.WriteModel("vp.npy", 2, func(_, z float64) float64 { return 1500 + 7*z })
	sets := []string{"model.spacing=[10, 50]", "model.origin=[0, -20]"}
	p, err := rtm.Plan(t.Context(), j.Config(sets...), 1, rtm.Options{})
	rtmtest.Must(t, err)
	var want []picture.XY
	for _, b := range p.Mesh.Blocks[1:] {
		want = append(want, picture.XY{X: 0, Y: b.Depths[0]}, picture.XY{X: rtmtest.Width, Y: b.Depths[0]})
	}
	got := marks(t, figure(t, j, sets...).Rows[0].Plots[0], "Seam above a coarser block")
	if !slices.EqualFunc(got, want, func(a, b picture.XY) bool { return math.Hypot(a.X-b.X, a.Y-b.Y) < 1e-6 }) {
		t.Errorf("the lines end at %v, want %v", got, want)
	}
}
