package bench_test

import (
	"cmp"
	"math"
	"testing"
)

// BenchmarkImagingOverPlain times whole runs, with their saves and outputs, and takes the best of three.
func BenchmarkImagingOverPlain(b *testing.B) {
	for _, c := range []struct{ name, shape, spacing, azimuths, survey string }{
		{"2D", "[1200, 300]", "[10, 10]", "1", `
sources = { first = [3500, 15], step = [700], count = [6] }
receivers = { first = [-3000, 20], step = [25], count = [241], moving = true }
duration = 3`},
		{"3D", "[120, 120, 100]", "[10, 10, 10]", "6", `
sources = { first = [450, 600, 15], step = [300, 1], count = [2, 1] }
receivers = { first = [20, 20, 20], step = [50, 50], count = [24, 24] }
duration = 0.9`},
	} {
		b.Run(c.name, func(b *testing.B) {
			j := newJob(b, c.shape, c.spacing)
			j.run("model", "output = { shots = \"shots.sgy\" }\n[survey]\ninterval = 0.004"+c.survey)
			tables := map[string]string{
				"plain":              "",
				"angle-gathers":      "gathers = { every = 10, azimuths = " + c.azimuths + " }",
				"inverse-scattering": `imaging = { condition = "inverse-scattering" }`,
			}
			best := map[string]float64{}
			for range 3 {
				for name, table := range tables {
					best[name] = min(cmp.Or(best[name], math.Inf(1)), j.report("migrate", recorded+"\n"+table).Seconds)
				}
			}
			b.ReportMetric(best["plain"], "s-plain")
			b.ReportMetric(best["angle-gathers"]/best["plain"], "x-angle-gathers")
			b.ReportMetric(best["inverse-scattering"]/best["plain"], "x-inverse-scattering")
		})
	}
}
