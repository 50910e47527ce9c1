package config

import (
	"cmp"
	"slices"
)

// The wavelets that need no file.
const (
	Ricker = "ricker"
	Ormsby = "ormsby"
)

// File returns the path of the wavelet's file, or "" if it has none.
func (s Source) File() string {
	if s.Wavelet == Ricker || s.Wavelet == Ormsby {
		return ""
	}
	return s.Wavelet
}

func (s Source) check() error {
	f, peak := s.Corners, above0("source.peak_frequency", s.PeakFrequency, "Hz")
	corners := want(len(f) == 0, "source.corners", f, `left out, unless source.wavelet is "ormsby"`)
	if s.Wavelet == Ormsby {
		const allowed = "four frequencies in Hz that rise from 0 or more, of which only the middle two may be equal, such as [3, 6, 25, 30]"
		corners = cmp.Or(required(len(f) > 0, "source.corners", allowed),
			want(len(f) == 4 && every(f, notNegative) && slices.IsSorted(f) && f[0] < f[1] && f[2] < f[3], "source.corners", f, allowed))
	}
	if s.Wavelet != Ricker && s.PeakFrequency == 0 {
		peak = nil
	}
	return cmp.Or(
		want(s.Wavelet != "", "source.wavelet", s.Wavelet, `"ricker", "ormsby" or a file's path`), peak, corners,
		want(notNegative(s.Interval) && s.Interval < 0.1, "source.interval", s.Interval, "the seconds between the wavelet's samples, such as 0.002 for 2 ms"),
		want(s.Interval == 0 || s.File() != "", "source.interval", s.Interval, "left out, unless source.wavelet is a file"),
		oneOf("source.align", s.Align, "peak", "origin"),
		want(finite(s.Delay), "source.delay", s.Delay, "a finite number of seconds"))
}

func (d Data) checkConditioning() error {
	const steepest = 4
	o := d.Offsets
	return cmp.Or(
		want(len(o) == 0 || len(o) == 2 && notNegative(o[0]) && o[0] <= o[1], "data.offsets", o,
			"the least and the greatest distance from the source, in metres and without sign, such as [100, 4000] or [100, inf]"),
		want(0 <= d.TimeGain && d.TimeGain <= steepest, "data.time_gain", d.TimeGain, "the power of time by which to multiply the traces, from 0 to 4"),
		oneOf("data.polarity", d.Polarity, "normal", "reversed"),
		want(notNegative(d.EdgeTaper), "data.edge_taper", d.EdgeTaper, "0 or more metres"),
		optional("data.end_taper", d.EndTaper, notNegative, `"auto", or 0 or more seconds`),
		optional("data.max_time", d.MaxTime, positive, "a number of seconds above 0"))
}

const allowedWindow = "a rising [first, last] in metres for each axis, such as [[2000, 5000], [-inf, 1500]]"

// checkTrial checks the keys for testing on a little.
func (c Config) checkTrial() error {
	return cmp.Or(
		want(every(c.Imaging.Window, func(r [2]float64) bool { return r[0] < r[1] }), "imaging.window", c.Imaging.Window, allowedWindow),
		want(every(c.Output.Snapshots, finite), "output.snapshots", c.Output.Snapshots, "a list of times in seconds, such as [0.5, 1]"))
}

func notNegative(x float64) bool { return x >= 0 && finite(x) }
