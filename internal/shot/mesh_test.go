package shot_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/decomp"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/image/gathers"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/shot"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/internal/wave/mesh"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/internal/wave/replay"
	"rtm.example/rtm/internal/wave/wavetest"
)

// This file migrates on a graded mesh of several blocks. The results must be those of the uniform grid, and must not
// depend on how the shot is split.

// gradedMesh returns a mesh with that many seams, whose top rows are those of the scheme's grid. The rows below grow by
// up to 1.5% each, and each block is 1.3 times as wide as the one above. With a spacing of 10 m, the seams lie near
// 280 m and 600 m.
func gradedMesh(c physics.Scheme, seams int) *mesh.Mesh {
	const uniformRows, growth, ratio = 14, 0.015, 1.3
	m := mesh.Uniform(c.Grid, c.Order)
	heights := []float64{c.Grid.Spacing[grid.Z]}
	// The rows of the CPML below the model must all have one height.
	for row := 0; floats.Sum(heights) < c.Grid.Extent()[grid.Z]; row++ {
		heights = append(heights, heights[row]*(1+growth*signal.Ramp(float64(row), uniformRows, 2*uniformRows)))
	}
	m.Depths = mesh.NewDepths(heights)
	for i := range seams {
		block := m.Blocks[i]
		block.FirstRow += 2*kernel.Block - c.Reach()
		for _, a := range c.HorizontalAxes() {
			block.Spacing[a] *= ratio
		}
		m.Blocks = append(m.Blocks, block)
	}
	return m
}

// gradientModel returns a model whose speed grows by 2 m/s in each metre of depth, and a little toward greater x.
func gradientModel(shape grid.Index) wavetest.Model {
	speedAt := func(p grid.Point) float64 { return speed + 2*p[grid.Z] + 0.1*p[grid.X] }
	fastest := speedAt(grid.Point{10 * float64(shape[grid.X]), 0, 10 * float64(shape[grid.Z])})
	return wavetest.New(shape, grid.Point{10, 10, 10}, 8, frequency, fastest, speedAt)
}

// withRock gives a model a density that grows with depth. If asked, it also has TTI rock below the top 100 m.
func withRock(m wavetest.Model, anisotropic bool) wavetest.Model {
	return m.With(anisotropic, 1.15*m.Fastest, func(p grid.Point) wavetest.Material {
		rock := signal.Ramp(p[grid.Z], 100, 250)
		return wavetest.Material{Density: 1800 + 0.6*p[grid.Z], Epsilon: 0.15 * rock, Delta: 0.08 * rock, Tilt: 25, Azimuth: 40}
	})
}

// A layeredShot has reflections from within each block of a gradedMesh, and from near each seam.
type layeredShot struct {
	testShot
	migration
	// The graded mesh has that many seams, and its cells are wider than a gradedMesh's by the factor coarsening.
	seams      int
	coarsening float64
	split      decomp.Cuts
	// If long, it is compared with the uniform grid only with RTM_TEST_LONG=1.
	long bool
}

// newLayeredShot returns one over a gradientModel, on the uniform grid. Its receivers lie every 20 m.
func newLayeredShot(m wavetest.Model, seams int) layeredShot {
	const margin, receiverDepth = 45, 27
	extent := m.Grid.Extent()
	verticalTime := func(depth float64) float64 { return math.Log(1 + 2*depth/speed) } // This is the two-way time.
	count := int((verticalTime(extent[grid.Z]) + 0.05) / interval)
	var receivers []grid.Point
	for x := float64(margin); x < extent[grid.X]-margin; x += 20 {
		if m.Grid.Dims == 2 {
			receivers = append(receivers, grid.Point{x, 0, receiverDepth})
		}
		for y := float64(margin); y < extent[grid.Y]-margin; y += 20 {
			receivers = append(receivers, grid.Point{x, y, receiverDepth})
		}
	}
	gather := gatherOf(grid.Point{0.47 * extent[grid.X], 0.52 * extent[grid.Y], 22}, receivers, count)
	for i := range gather.Traces {
		trace := &gather.Traces[i]
		trace.Samples = make([]float32, count)
		for depth := 150.0; depth < extent[grid.Z]-100; depth += 150 {
			due := math.Hypot(verticalTime(depth), trace.Receiver.Distance(gather.Source)/(speed+depth))
			for k := range trace.Samples {
				trace.Samples[k] += float32(signal.Ricker{Frequency: frequency}.At(float64(k)*interval - due))
			}
		}
	}
	return layeredShot{
		testShot:  newTestShot(m).lasting(count),
		migration: migration{tracesOf(gather), shot.CrossCorrelation{}, plainSnapshots(), decomp.Cuts{1, 1, 1}},
		seams:     seams, coarsening: 1, split: decomp.Cuts{3, 1, 1},
	}
}

func layeredLine(change func(wavetest.Model) wavetest.Model) layeredShot {
	return newLayeredShot(change(gradientModel(grid.Index{81, 1, 96})), 2)
}

func (s layeredShot) graded() layeredShot {
	s.Mesh.Scheme.Mesh = gradedMesh(s.Mesh.Scheme, s.seams)
	for i := range s.Mesh.Scheme.Mesh.Blocks {
		for _, a := range s.model.HorizontalAxes() {
			s.Mesh.Scheme.Mesh.Blocks[i].Spacing[a] *= s.coarsening
		}
	}
	return s
}

func (s layeredShot) image(t *testing.T) map[string]grid.Block { return s.migrateAs(t, s.migration) }

// layeredShots returns shots with each physics, imaging condition and kind of gather, by name.
func layeredShots() map[string]layeredShot {
	acoustic := layeredLine(func(m wavetest.Model) wavetest.Model { return m })
	shots := map[string]layeredShot{
		"density under a free surface": layeredLine(func(m wavetest.Model) wavetest.Model {
			m.FreeSurface = true
			return withRock(m, false)
		}),
	}
	s := layeredLine(func(m wavetest.Model) wavetest.Model { return withRock(m, true) })
	s.long = true
	shots["TTI"] = s

	for _, condition := range shot.ImagingConditions() {
		s = acoustic
		s.condition, s.Imaging.Gathers = condition, gathersOf(gathers.Angle)
		s.Imaging.Gathers.Normalised = true
		shots[condition.Name()+" with angle gathers"] = s
		s.Imaging.Reflectivity, s.Imaging.Gathers, s.long = false, nil, true
		shots[condition.Name()+" of point sources"] = s
	}

	s = acoustic
	s.Imaging.Gathers, s.long = gathersOf(gathers.Offset), true
	shots["offset gathers"] = s

	s = acoustic
	s.Imaging.Aperture = s.Imaging.Aperture.Slab(grid.X, 9, 70)
	s.Imaging.Window, s.Imaging.TaperCells = s.Imaging.Aperture.Slab(grid.X, 21, 70).Slab(grid.Z, 19, 83), [2]float64{8}
	s.Imaging.Gathers = gathersOf(gathers.Angle)
	shots["a window"] = s

	s = acoustic
	s.Imaging.Gathers = gathersOf(gathers.Angle)
	s.seams, s.coarsening, s.split = 0, 1.13, decomp.Cuts{2, 1, 2}
	shots["one block with wide cells, cut in depth"] = s

	s = newLayeredShot(gradientModel(grid.Index{33, 31, 58}), 1)
	s.coarsening, s.split, s.long = 1.07, decomp.Cuts{2, 2, 1}, true
	s.Imaging.Gathers = gathersOf(gathers.Angle)
	s.Imaging.Gathers.Lines = [2]gathers.Lines{{First: 6, Every: 10, Count: 3, Spacing: 10}, {First: 5, Every: 7, Count: 4, Spacing: 10}}
	shots["3D"] = s
	return shots
}

// worstMisfit returns the greatest misfit of a component in any interval of depth. The stations' own rows are left out,
// since their amplitudes would hide all else.
func worstMisfit(component string, got, want grid.Block) (worst float64) {
	const thickness = 22
	first := 10
	switch component {
	case stack.RecordedIllumination: // Its z is not depth.
		return wavetest.Misfit(got.Data, want.Data)
	case stack.Gathers: // An angle is fitted over a window of depths, which must not reach the stations either.
		first = 22
	}
	depths := want.Box.Size()[grid.Z]
	for top := first; top+thickness/2 < depths; top += thickness {
		cells := want.Box.Slab(grid.Z, top, min(top+thickness, depths))
		gotPart, wantPart := grid.NewBlock(cells), grid.NewBlock(cells)
		gotPart.Copy(got)
		wantPart.Copy(want)
		worst = max(worst, wavetest.Misfit(gotPart.Data, wantPart.Data))
	}
	return worst
}

func TestAGradedMeshGivesTheImageOfTheUniformGridHoweverItIsSplit(t *testing.T) {
	t.Parallel()
	for name, uniform := range layeredShots() {
		t.Run(name, func(t *testing.T) {
			if uniform.long {
				rtmtest.Long(t)
			}
			s, tolerance := uniform.graded(), 5e-3
			if s.model.Grid.Dims == 3 {
				tolerance = 7e-3 // More of that small model lies near its edges.
			}
			want, whole := uniform.image(t), s.image(t)
			s.cuts = s.split
			for component, split := range s.image(t) {
				if misfit := worstMisfit(component, whole[component], want[component]); !(misfit < tolerance) {
					t.Errorf("%s differs by %.2g from that on the uniform grid", component, misfit)
				}
				if !slices.Equal(split.Data, whole[component].Data) {
					t.Errorf("splitting changes %s by %.2g", component, wavetest.Misfit(split.Data, whole[component].Data))
				}
			}
		})
	}
}

func TestEveryReplayMethodGivesTheSameImageOnAGradedMesh(t *testing.T) {
	t.Parallel()
	for i, name := range []string{"density under a free surface", "cross-correlation with angle gathers", "TTI"} {
		t.Run(name, func(t *testing.T) {
			if i > 0 {
				rtmtest.Long(t)
			}
			s := layeredShots()[name].graded()
			want := s.image(t)
			for method, tolerance := range map[replay.Method]float64{
				{Kind: replay.Snapshots, Bits: replay.Packed, Room: replay.Budget{Device: 1 << 16}}: 3e-4, // Most go to disk.
				{Kind: replay.Checkpoints, States: 8}:                                               0,
				{Kind: replay.Boundaries, Room: replay.Budget{Device: 1 << 30}}:                     1e-3,
			} {
				s.method, s.cuts = method, decomp.Cuts{1, 1, 1}
				whole := s.image(t)
				s.cuts = s.split
				for component, split := range s.image(t) {
					if misfit := worstMisfit(component, whole[component], want[component]); !(misfit <= tolerance) {
						t.Errorf("with %s, %s differs by %.2g", method.Kind, component, misfit)
					}
					if !slices.Equal(split.Data, whole[component].Data) {
						t.Errorf("with %s, splitting changes %s by %.2g", method.Kind, component, wavetest.Misfit(split.Data, whole[component].Data))
					}
				}
			}
		})
	}
}

func TestTheCostBoundsTheDeviceMemoryOfEachRankOnAGradedMesh(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"offset gathers", "a window", "one block with wide cells, cut in depth", "TTI", "3D"} {
		s := layeredShots()[name].graded()
		s.ActiveRegions, s.Clock.Last = false, 10
		for _, s.cuts = range []decomp.Cuts{{1, 1, 1}, s.split} {
			cost := s.MigrationCost(shot.CostInputs{
				Cuts: s.cuts, Piece: s.Mesh.Domain().Largest(s.cuts).Size(),
				Traces: len(s.traces.Gather.Traces), FarthestOffset: 400, SpreadSize: s.model.Grid.Extent(),
			}, s.condition)
			for _, kind := range []string{replay.Snapshots, replay.Boundaries} {
				var replayCost replay.Cost
				s.method, replayCost = cost.FitReplay(kind, replay.Packed, replay.Budget{Device: 1 << 28})
				estimate, taken := cost.DeviceWords+replayCost.Device, 0
				_, runtimes := s.migrateOnEachRank(t, s.migration)
				for _, r := range runtimes {
					taken = max(taken, r.Arena.Taken())
				}
				if taken > estimate || s.cuts.Pieces() == 1 && float64(taken) < 0.7*float64(estimate) {
					t.Errorf("%s in %v with %s: the estimate is %d words, and a rank took %d", name, s.cuts, kind, estimate, taken)
				}
			}
		}
	}
}
