package grading

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"rtm.example/rtm/internal/device/kernel"
)

// This file fits the finite differences to a wavelet. Taylor weights are best for the longest waves, which need no
// help, and worst for the shortest. These instead make the error in phase least over the wavelet's spectrum.

// A Spectrum returns a wavelet's amplitude at a frequency, which is given as a fraction of the end of the band.
type Spectrum func(fraction float64) float64

// The spectrum is sampled at fitSamples frequencies, up to fitEnd times the end of the band.
const fitSamples, fitEnd = 46, 1.15

// eachFrequency calls visit with each sampled frequency's radians per cell, given the points per wavelength at the end
// of the band. The weight is its amplitude times its frequency, because an error in phase grows with both.
func (s Spectrum) eachFrequency(points float64, visit func(i int, theta, weight float64)) {
	var greatest float64
	var weights [fitSamples]float64
	fraction := func(i int) float64 { return fitEnd * float64(i+1) / fitSamples }
	for i := range weights {
		weights[i] = fraction(i) * s(fraction(i))
		greatest = max(greatest, weights[i])
	}
	for i, weight := range weights {
		visit(i, 2*math.Pi*fraction(i)/points, weight/greatest)
	}
}

// FitWeights returns the weights of an order for that many points per wavelength at the end of the band.
func FitWeights(s Spectrum, order int, points float64) kernel.Weights {
	taylor := kernel.TaylorWeights(order)
	w := taylor
	s.fit(w.Second[:order/2], points, func(k, theta float64) float64 { return square(2 * math.Sin(k*theta/2) / theta) })
	s.fit(w.First[:order/2], points, func(k, theta float64) float64 { return 2 * math.Sin(k*theta) / theta })
	// The anisotropic step and the CPML are stable only if the first difference does not outgrow the second.
	for try := 0; try < 100 && firstOutgrowsSecond(&w); try++ {
		for k, weight := range taylor.First {
			w.First[k] += 0.1 * (weight - w.First[k])
		}
	}
	return w
}

// fit changes Taylor weights so that Σ weightₖ·response(k, θ) is as near to 1 as it can be. It keeps that true for the
// longest waves, by giving the first weight what the others take.
func (s Spectrum) fit(weights []float64, points float64, response func(k, theta float64) float64) {
	// restraint keeps the changes small where they gain next to nothing.
	const restraint, longWave = 3e-3, 1e-4
	free := len(weights) - 1
	share := func(k int) float64 { return response(float64(k+1), longWave) / response(1, longWave) }
	design, misfit := mat.NewDense(fitSamples+free, free, nil), mat.NewVecDense(fitSamples+free, nil)
	s.eachFrequency(points, func(i int, theta, weight float64) {
		missing := 1.0
		for k, w := range weights {
			missing -= w * response(float64(k+1), theta)
			if k > 0 {
				design.Set(i, k-1, weight*(response(float64(k+1), theta)-share(k)*response(1, theta)))
			}
		}
		misfit.SetVec(i, weight*missing)
	})
	for k := range free {
		design.Set(fitSamples+k, k, restraint)
	}
	var change mat.VecDense
	_ = change.SolveVec(design, misfit) // The restraint gives the matrix its full rank.
	for k := 1; k <= free; k++ {
		weights[k] += change.AtVec(k - 1)
		weights[0] -= change.AtVec(k-1) * share(k)
	}
}

func firstOutgrowsSecond(w *kernel.Weights) bool {
	const samples, tolerance = 64, 1.002
	for i := 1; i <= samples; i++ {
		if theta := math.Pi * float64(i) / samples; square(w.FirstResponse(theta)) > tolerance*w.SecondResponse(theta) {
			return true
		}
	}
	return false
}

// phaseError returns the weighted root sum of squares of the relative error in phase velocity.
func (s Spectrum) phaseError(w kernel.Weights, points float64) (norm float64) {
	s.eachFrequency(points, func(_ int, theta, weight float64) {
		norm = math.Hypot(norm, weight*(math.Sqrt(w.SecondResponse(theta))/theta-1))
	})
	return norm
}

// PointsPerWavelength returns the fewest at which the fitted weights of an order have a third of the error that its
// Taylor weights have at kernel.PointsPerWavelength. A mesh has that error at every depth, and a uniform grid only in
// its slowest rock.
func PointsPerWavelength(s Spectrum, order int) float64 {
	// The interpolation between blocks and at the stations needs fewestPoints, whatever the weights.
	const step, fewestPoints = 0.05, 3
	taylorPoints := kernel.PointsPerWavelength(order)
	allowed, points := s.phaseError(kernel.TaylorWeights(order), taylorPoints)/3, float64(fewestPoints)
	for points < 2*taylorPoints && s.phaseError(FitWeights(s, order, points), points) > allowed {
		points += step
	}
	return points
}

func square(x float64) float64 { return x * x }
