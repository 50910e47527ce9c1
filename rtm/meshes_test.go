package rtm_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/blas/blas32"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
)

// The models of this file are sampled every 10 m, and are deep enough for several blocks.
const deepWidth, deepDepth = 1600.0, 2010.0

// sediments returns the velocity at a depth below the top of the rock. It rises by a step every 250 m.
func sediments(depth float64) float64 { return 1700 + depth + 120*math.Floor(depth/250) }

// marineSediments has 150 m of water.
func marineSediments(_, z float64) float64 {
	if z < 150 {
		return 1500
	}
	return sediments(z - 150)
}

func seaSurface(float64) float64 { return 0 }

// deepJob returns a job whose one shot was modelled on the uniform grid, and the settings that migrate it. The
// stations stand 10 m below the ground, whose depth is a function of x.
func deepJob(t *testing.T, vp func(x, z float64) float64, ground func(x float64) float64, sets ...string) (rtmtest.Job, []string) {
	const nx, nz, sourceX, seconds = int(deepWidth/10 + 1), int(deepDepth/10 + 1), 700, 1.8
	s := rtmtest.Shot{Number: 1, Source: grid.Point{sourceX, 0, ground(sourceX) + rtmtest.Stations}}
	for x := 0.0; x <= deepWidth; x += 20 {
		s.Receivers = append(s.Receivers, grid.Point{x, 0, ground(x) + rtmtest.Stations})
		s.Traces = append(s.Traces, make([]float32, int(seconds/rtmtest.Interval)))
	}
	j := rtmtest.New(t, 2, s)
	values := make([]float32, nx*nz)
	for i := range values {
		values[i] = float32(vp(10*float64(i/nz), 10*float64(i%nz)))
	}
	j.WriteArray("vp.npy", rtmtest.Array{Shape: []int{nx, nz}, Data: values})

	sets = withDefaultFilters(append(sets, "source.peak_frequency=10", "output.spacing=[10, 10]")...)
	modelTraces(t, j, 1, append(sets, onModelGrid)...)
	return j, append(sets, `data.files=["$/modelled.sgy"]`)
}

// correlationBelow returns that of two 2D images, from one sample of their traces down.
func correlationBelow(a, b rtmtest.Array, first int) float64 {
	dot := func(a, b rtmtest.Array) (sum float64) {
		for i := range a.Shape[0] {
			x, y := a.Trace(i)[first:], b.Trace(i)[first:]
			sum += blas32.DDot(blas32.Vector{N: len(x), Data: x, Inc: 1}, blas32.Vector{N: len(y), Data: y, Inc: 1})
		}
		return sum
	}
	return dot(a, b) / math.Sqrt(dot(a, a)*dot(b, b))
}

func TestTheAutomaticMeshGivesTheImageOfTheUniformGridForNoMoreWork(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		vp     func(x, z float64) float64
		ground func(x float64) float64
		sets   []string
	}{
		"a salt body": {ground: seaSurface, vp: func(x, z float64) float64 {
			if math.Hypot((x-900)/450, (z-800)/300) < 1 {
				return 4500
			}
			return marineSediments(x, z)
		}},
		"a deep slow layer": {ground: seaSurface, vp: func(x, z float64) float64 {
			if top := 1100 + x/16; z > top && z < top+150 {
				return 1800
			}
			return marineSediments(x, z)
		}},
		"land with a weathering layer": {ground: groundDepth, sets: []string{"model.surface=stations"}, vp: func(x, z float64) float64 {
			switch depth := z - groundDepth(x); {
			case depth < 0:
				return 340
			case depth < 60:
				return 1000
			}
			return sediments(z - 100)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j, automatic := deepJob(t, c.vp, c.ground, c.sets...)
			graded, err := rtm.Plan(t.Context(), j.Config(automatic...), 1, rtm.Options{})
			rtmtest.Must(t, err)
			h := graded.PropagationSpacing
			stated := append([]string{fmt.Sprintf("propagation.spacing=[%v, %v]", h[0], h[1])}, automatic...)
			uniform, err := rtm.Plan(t.Context(), j.Config(stated...), 1, rtm.Options{})
			rtmtest.Must(t, err)
			if graded.Mesh.UpdatesSaved <= 1 || graded.Seconds > uniform.Seconds {
				t.Errorf("the mesh %+v is planned to take %.3g s, and the uniform grid %.3g s", graded.Mesh, graded.Seconds, uniform.Seconds)
			}

			got, _ := j.Migrate(1, automatic...)
			want, _ := j.Migrate(1, stated...)
			// The lower half is compared alone too, since the largest cells are there and its image is weaker.
			for _, first := range []int{0, want.Shape[1] / 2} {
				if r := correlationBelow(got, want, first); !(r >= 0.99) {
					t.Errorf("below %d m the images have the correlation %.4f, want at least 0.99", 10*first, r)
				}
			}
		})
	}
}

func TestAMeshOfSeveralBlocksGivesOneImageWholeAndSplit(t *testing.T) {
	t.Parallel()
	j, sets := deepJob(t, marineSediments, seaSurface, "data.max_time=1.2")
	whole, report := j.Migrate(1, sets...)
	if len(report.Mesh.Blocks) < 2 {
		t.Fatalf("the mesh is %+v, want several blocks", report.Mesh)
	}
	split, _ := j.Migrate(3, append(sets, ranksPerShot(3))...)
	rtmtest.WantSame(t, split, whole, 0)
}

// The image is muted for some rows around the receivers, and those rows must be no thicker on a mesh.
func TestAReflectorJustBelowDeepReceiversKeepsItsStrength(t *testing.T) {
	t.Parallel()
	const stations, reflector = 1080, 1150
	j, automatic := deepJob(t, marineSediments, func(float64) float64 { return stations }, "data.mute=[]", "data.max_time=0.8")
	got, report := j.Migrate(1, automatic...)
	h := report.PropagationSpacing
	want, _ := j.Migrate(1, append(automatic, fmt.Sprintf("propagation.spacing=[%v, %v]", h[0], h[1]))...)
	aroundReflector := func(image rtmtest.Array) (samples []float32) {
		for i := range image.Shape[0] {
			samples = append(samples, image.Trace(i)[reflector/10-2:reflector/10+2]...)
		}
		return samples
	}
	if e := rtmtest.Misfit(aroundReflector(got), aroundReflector(want)); !(e < 0.065) {
		t.Errorf("around the reflector, the image differs by %.2g from that on the uniform grid", e)
	}
}
