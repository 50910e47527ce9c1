package crosscheck

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/sys/ranges"
	"rtm.example/rtm/internal/sys/watch"
)

// A shotLevel is the median peak of some of a shot's traces.
type shotLevel struct {
	number int
	level  float64
}

// wildShot refuses a shot that would swamp all the others, as one from a tape in another unit does. In a
// large survey it looks only at a sample of the shots.
func wildShot(ctx context.Context, in Inputs) error {
	// The louder half must stand this far above the rest, which must agree this closely among themselves.
	const wildRatio, maxSpread = 1e4, 100
	if in.Survey == nil || in.Survey.Layout != nil || in.Config.Data.KeepWild || len(in.Survey.Shots) == 1 {
		return nil
	}
	levels := in.shotLevels(ctx)
	slices.SortFunc(levels, func(a, b shotLevel) int { return cmp.Compare(b.level, a.level) })
	for k := 1; 2*k <= len(levels); k++ {
		loud, next, quietest := levels[k-1], levels[k], levels[len(levels)-1]
		if loud.level > wildRatio*next.level && next.level < maxSpread*quietest.level {
			return fmt.Errorf("data.files: shot %d is %.2g times as loud as shot %d and the others, and would swamp "+
				"the image; rescale it, or leave it out with data.shots. If that is meant, set data.keep_wild = true",
				loud.number, loud.level/next.level, next.number)
		}
	}
	return nil
}

// shotLevels measures as many shots as a limited number of headers allows. It leaves out those that are zero,
// and those that cannot be read or migrated, which fail by themselves.
func (in Inputs) shotLevels(ctx context.Context) (levels []shotLevel) {
	const maxHeaders, minShots, maxShots, tracesPerShot = 100_000, 4, 200, 9
	shots := in.Survey.Shots
	count := min(max(maxHeaders/shots[len(shots)/2].Traces, minShots), maxShots)
	for _, shot := range ranges.Sample(len(shots), count) {
		chosen := ranges.Sample(shots[shot].Traces, tracesPerShot)
		g, err := in.Survey.ReadSome(shot, func(trace int) bool { return slices.Contains(chosen, trace) })
		watch.From(ctx).Advance(0, shots[shot].Traces)
		if err != nil || ctx.Err() != nil {
			continue
		}
		var peaks []float32
		for _, t := range g.Traces {
			if len(t.Samples) > 0 {
				peaks = append(peaks, max(slices.Max(t.Samples), -slices.Min(t.Samples)))
			}
		}
		slices.Sort(peaks)
		if len(peaks) > 0 && peaks[len(peaks)/2] > 0 && peaks[len(peaks)-1] <= survey.LargestSample {
			levels = append(levels, shotLevel{shots[shot].Number, float64(peaks[len(peaks)/2])})
		}
	}
	return levels
}
