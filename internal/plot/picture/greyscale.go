package picture

import (
	"image/color"
	"math"
	"slices"
)

// clipPercentile is the percentage of the significant samples that the grey scale spans.
const clipPercentile = 98

// grey maps −1 to white and +1 to black, and clips the values beyond them.
func grey(v float32) color.RGBA {
	level := uint8(128 - 127.5*min(max(v, -1), 1))
	return color.RGBA{level, level, level, 255}
}

// clipLevel returns the amplitude that is drawn as black, or 0 if every sample is zero. Samples that
// are a thousand times weaker count as unilluminated, and do not lower it.
func clipLevel(sections ...[]float32) float32 {
	var magnitudes []float32
	for _, values := range sections {
		magnitudes = appendMagnitudes(magnitudes, values)
	}
	if len(magnitudes) == 0 {
		return 0
	}
	slices.Sort(magnitudes)
	percentile := func(sorted []float32) float32 { return sorted[(len(sorted)-1)*clipPercentile/100] }
	negligible, _ := slices.BinarySearch(magnitudes, percentile(magnitudes)/1000)
	return percentile(magnitudes[negligible:])
}

// appendMagnitudes appends the magnitudes of an evenly spaced sample of the values that are finite
// and not zero.
func appendMagnitudes(magnitudes, values []float32) []float32 {
	const maxSamples = 50_000
	stride := len(values)/maxSamples + 1
	seen := 0
	for _, v := range values {
		if v == 0 || !finite(v) {
			continue
		}
		if seen%stride == 0 {
			magnitudes = append(magnitudes, max(v, -v))
		}
		seen++
	}
	return magnitudes
}

func finite(v float32) bool { return math.Abs(float64(v)) <= math.MaxFloat32 }
