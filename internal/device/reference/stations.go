package reference

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// inject adds to cell i the sources of the strip that holds it, if there is one:
// next += (v·dt)²·Σ amplitude·horizontal weight·vertical weight.
func inject(f *fields, i grid.Index) {
	rows, strips, entries := &f[kernel.InjectRows], &f[kernel.InjectStrips], &f[kernel.InjectEntries]
	firstEntry := func(strip int) int { return strips.integer(strip*kernel.StripWords + kernel.StripFirstEntry) }
	row := i[grid.X]*rows.SX + i[grid.Y]*rows.SY
	for strip := rows.integer(row); strip < rows.integer(row+1); strip++ {
		k := i[grid.Z] - strips.integer(strip*kernel.StripWords+kernel.StripTop)
		if k < 0 || k >= kernel.Taps {
			continue
		}
		var sum float64
		for e := firstEntry(strip); e < firstEntry(strip+1); e++ {
			offset := entries.integer(e*kernel.EntryWords + kernel.EntryOffset)
			amplitude := f[kernel.InjectAmplitudes].float(offset / kernel.DepthWords)
			horizontal := entries.float(e*kernel.EntryWords + kernel.EntryWeight)
			vertical := f[kernel.InjectDepths].float(offset + k)
			sum += amplitude * horizontal * vertical
		}
		f[kernel.InjectNext].add(i, f[kernel.InjectCoefficient].at(i)*sum)
	}
}

// sample interpolates the wavefield at one receiver: value = Σ wx·wy·wz·now.
func sample(f *fields, receiver int) {
	probes := &f[kernel.SampleProbes]
	probe := receiver * kernel.ProbeWords
	var cells grid.Box
	for axis := range cells.Min {
		cells.Min[axis] = probes.integer(probe + kernel.ProbeFirst + axis)
		cells.Max[axis] = cells.Min[axis] + probes.integer(probe+kernel.ProbeCount+axis)
	}
	var sum float64
	for i := range cells.All() {
		v := f[kernel.SampleNow].at(i)
		for axis := range i {
			v *= probes.float(probe + kernel.ProbeWeights + axis*kernel.Taps + i[axis] - cells.Min[axis])
		}
		sum += v
	}
	f[kernel.SampleValues].set(grid.Index{0, 0, receiver}, sum)
}
