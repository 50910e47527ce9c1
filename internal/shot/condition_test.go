package shot_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/image/gathers"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/shot"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/internal/wave/wavetest"
	"rtm.example/rtm/rtm/config"
)

// velocityWeighted is the example of docs/design.md: I(x) = (1/v²) ∫ S·R dt.
type velocityWeighted struct{ shot.CrossCorrelation }

func (velocityWeighted) Name() string { return "velocity-weighted" }

func (velocityWeighted) WorkArrays(physics.Scheme) int { return 1 }

func (velocityWeighted) Finish(sums []grid.Block, f shot.Finishing) (grid.Block, error) {
	image := grid.NewBlock(sums[0].Box)
	properties := physics.Properties{Box: image.Box}
	if err := f.Earth(f.Scheme.Grid, &properties); err != nil {
		return grid.Block{}, err
	}
	for i, v := range properties.VP {
		image.Data[i] = sums[0].Data[i] / (v * v)
	}
	return image, nil
}

// twoSums accumulates the cross-correlation twice, and adds the two.
type twoSums struct{ shot.CrossCorrelation }

func (twoSums) Sums() int { return 2 }

func (c twoSums) Accumulate(ops []device.Op, sums []device.Field, source, receiver device.Field) []device.Op {
	ops = c.CrossCorrelation.Accumulate(ops, sums[:1], source, receiver)
	return c.CrossCorrelation.Accumulate(ops, sums[1:], source, receiver)
}

func (twoSums) Finish(sums []grid.Block, _ shot.Finishing) (grid.Block, error) {
	image := grid.NewBlock(sums[0].Box)
	stack.Accumulate(image, sums[0])
	stack.Accumulate(image, sums[1])
	return image, nil
}

func TestANewImagingConditionNeedsNoChangeToTheOperator(t *testing.T) {
	s := newTestShot(uniformModel())
	for component, set := range map[string]*gathers.Set{stack.Image: nil, stack.Gathers: gathersOf(gathers.Angle)} {
		s.Imaging.Gathers = set
		plain := s.migrate(t, shot.CrossCorrelation{})[component].Data
		for condition, divisor := range map[shot.ImagingCondition]float32{velocityWeighted{}: speed * speed, twoSums{}: 0.5} {
			want := slices.Clone(plain)
			for i := range want {
				want[i] /= divisor
			}
			got := s.migrate(t, condition)[component].Data
			if misfit := wavetest.Misfit(got, want); !(misfit < 2e-7) {
				t.Errorf("%s of %T differs from the scaled cross-correlation by %.2g", component, condition, misfit)
			}
		}
	}
}

func TestNoImagingConditionChangesItsSums(t *testing.T) {
	m := uniformModel()
	original := grid.NewBlock(m.Grid.Box())
	for i := range original.Data {
		original.Data[i] = float32(i % 7)
	}
	for _, condition := range shot.ImagingConditions() {
		sums := make([]grid.Block, condition.Sums())
		for i := range sums {
			sums[i] = grid.Block{Box: original.Box, Data: slices.Clone(original.Data)}
		}
		_, err := condition.Finish(sums, shot.Finishing{Scheme: m.Scheme, Earth: m.Properties, Threads: 1})
		if err != nil || !slices.Equal(sums[0].Data, original.Data) {
			t.Errorf("%s changes the sum from which angles are measured, or fails: %v", condition.Name(), err)
		}
	}
}

func TestAConfigurationCanNameExactlyTheImagingConditionsThatExist(t *testing.T) {
	c := config.Default()
	c.Model.VP.Path, c.Data.Files, c.Source.PeakFrequency = "vp.sgy", []string{"shots.sgy"}, frequency
	c.Imaging.Condition = "unknown"
	var offered, existing []string
	for _, quoted := range regexp.MustCompile(`"([a-z-]+)"`).FindAllStringSubmatch(fmt.Sprint(c.Check()), -1) {
		if quoted[1] != c.Imaging.Condition {
			offered = append(offered, quoted[1])
		}
	}
	for _, condition := range shot.ImagingConditions() {
		existing = append(existing, condition.Name())
	}
	if !slices.Equal(offered, existing) {
		t.Errorf("imaging.condition may be %q, but the conditions are %q", offered, existing)
	}
}
