package rtm_test

import (
	"math"
	"os"
	"regexp"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume/volumetest"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// The recipes' earth is 2400 m wide, and the reflector is deep enough to come after their mutes.
const deepReflector = 703.0

// fieldTrace returns the direct wave and the reflection between a point source and a receiver.
func fieldTrace(s, g grid.Point, wavelet func(t float64) float64) []float32 {
	trace, offset := make([]float32, 300), g[grid.X]-s[grid.X]
	direct, reflected := max(math.Hypot(offset, g[grid.Z]-s[grid.Z]), 10), math.Hypot(offset, 2*deepReflector-g[grid.Z]-s[grid.Z])
	for k := range trace {
		t := float64(k) * rtmtest.Interval
		trace[k] = float32(wavelet(t-direct/rtmtest.Velocity)/direct + 0.2*wavelet(t-reflected/rtmtest.Velocity)/reflected)
	}
	return trace
}

// row returns stations every 20 m.
func row(from, to float64, depth func(x float64) float64) (stations []grid.Point) {
	for x := from; x <= to; x += 20 {
		stations = append(stations, grid.Point{x, 0, depth(x)})
	}
	return stations
}

func TestEachRecipeImagesAReflectorAtItsDepth(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/surveys.md")
	rtmtest.Must(t, err)
	towed, hill := func(float64) float64 { return 10 }, func(x float64) float64 { return 120 - 100*math.Sin(x/500) }
	surveys := map[string]struct {
		sources, receivers []grid.Point
		wavelet            func(float64) float64
		datum              float64
	}{
		"Streamer": {[]grid.Point{{900, 0, 7}}, row(1000, 2400, towed), rtmtest.Ricker, 0},
		"Nodes":    {row(200, 2200, towed), []grid.Point{{1150, 0, 300}}, signature, 0},
		"Land":     {[]grid.Point{{1100, 0, hill(1100)}}, row(200, 2200, hill), rtmtest.Ricker, 500},
	}
	recipes := regexp.MustCompile("(?s)## (\\w+)\n\n```toml\n(.*?)```").FindAllSubmatch(page, -1)
	if len(recipes) != len(surveys) {
		t.Fatalf("the page has %d recipes", len(recipes))
	}
	for _, recipe := range recipes {
		t.Run(string(recipe[1]), func(t *testing.T) {
			j, survey := rtmtest.New(t, 2), surveys[string(recipe[1])]
			for i, source := range survey.sources {
				shot := rtmtest.Shot{Number: i + 1, Source: source, Receivers: survey.receivers}
				for _, g := range shot.Receivers {
					shot.Traces = append(shot.Traces, fieldTrace(source, g, survey.wavelet))
				}
				j.WriteShots(shot.Moved(func(p grid.Point) grid.Point { return grid.Point{p[grid.X], 0, p[grid.Z] - survey.datum} }))
			}
			g := grid.Grid{Dims: 2, Shape: grid.Index{121, 1, 46}, Spacing: grid.Point{20, 1, 20}, Frame: grid.Frame{X: [2]float64{1, 0}, Y: [2]float64{0, 1}}}
			rtmtest.Must(t, volumetest.Write(j.Path("vp.sgy"), g, nil, func(b grid.Block) error {
				copy(b.Data, slices.Repeat([]float32{rtmtest.Velocity}, len(b.Data)))
				return nil
			}))
			rtmtest.Must(t, os.Symlink("shots", j.Path("nodes")))
			writeSignature(j)
			j.WriteFile("run.toml", recipe[2])
			image, _ := j.Migrate(1, "compute.device=cpu", "compute.threads=1", "output.image=$/image.npy", everyMetre(2))
			wantEvent(t, image, deepReflector, 0)
		})
	}
}
