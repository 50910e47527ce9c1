package reference

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
)

// resample sets or adds to = factor·Σₖ weightₖ·from[first + k], along the operation's axis.
func resample(op *device.Op, f *fields, i grid.Index) {
	taps := &f[kernel.ResampleTaps]
	row := i[op.Axis] * taps.SX
	var sum float64
	from := i
	for k := range taps.integer(row + kernel.TapsCount) {
		from[op.Axis] = taps.integer(row+kernel.TapsFirst) + k
		sum += taps.float(row+kernel.TapsWeights+k) * f[kernel.From].at(from)
	}
	if factor := &f[kernel.ResampleFactor]; factor.words != nil {
		sum *= factor.at(i)
	}
	if op.Flags&kernel.Accumulate != 0 {
		sum += f[kernel.To].at(i)
	}
	f[kernel.To].set(i, sum)
}
