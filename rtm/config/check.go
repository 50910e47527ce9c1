package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rtm.example/rtm/internal/sys/bounded"
)

const (
	allowedProperty     = "a file's path, or a number above 0 for a constant"
	allowedSigned       = "a file's path, or a finite number for a constant"
	allowedShots        = `"all", or field record numbers and rising ranges, such as "101-104,110"`
	allowedMute         = `"auto", [] for none, or [offset, time] pairs with offsets that rise from 0 or more, such as [[0, 0.35], [1200, 1.1]]`
	allowedMaxFrequency = "a number of Hz above 0, or left out for 2.5 times source.peak_frequency"
	allowedSpacing      = `"auto", "model", or a list of metres above 0, one per axis`
	allowedSeconds      = `"auto" or a number of seconds above 0`
	allowedCount        = `"auto" or a whole number above 0`
	allowedBytes        = `"auto" or a size above 0 with its unit, such as "16GiB" or "1.5GB"`
	allowedImage        = `a file's path, such as "image.sgy"`
)

// Check returns an error that names the first key that is missing, out of range, or at odds with another.
// It opens no file.
func (c Config) Check() error {
	if err := c.checkLengths(); err != nil {
		return err
	}
	return cmp.Or(c.Model.check(), c.checkSurface(), c.checkGeometry(), c.Data.check(), c.Data.checkConditioning(), c.checkTrial(), c.checkTraces(), c.Source.check(), c.Propagation.check(),
		c.Imaging.check(), c.Compute.check(), c.Output.check(), c.GathersWanted().check(), c.checkAxes())
}

func (c Config) checkGeometry() error {
	switch {
	case c.Survey == nil:
		return required(len(c.Data.Files) > 0, "data.files", `the shot files, such as ["shots/*.sgy"], or describe the geometry in [survey]`)
	case len(c.Data.Files) > 0:
		return keyError{"data.files", "data.files and [survey] both give the geometry; remove one"}
	}
	s := c.Survey
	return cmp.Or(s.Sources.check("survey.sources"), s.Receivers.check("survey.receivers"),
		want(!s.Sources.Moving, "survey.sources.moving", true, "false, since only receivers move with the source"),
		above0("survey.duration", s.Duration, "seconds"),
		above0("survey.interval", s.Interval, "seconds"),
		want(s.Interval <= s.Duration, "survey.interval", s.Interval, "a number of seconds no longer than survey.duration"))
}

func (a Array) check(key string) error {
	n := len(a.First) - 1
	spread := len(a.Step) == n
	for i := range min(len(a.Step), len(a.Count)) {
		spread = spread && finite(a.Step[i]) && (a.Step[i] != 0 || a.Count[i] == 1)
	}
	return cmp.Or(
		want((n == 1 || n == 2) && every(a.First, finite), key+".first", a.First, "a position in metres, [x, z] or [x, y, z]"),
		want(len(a.Count) == n && every(a.Count, func(n int) bool { return n > 0 }), key+".count", a.Count,
			fmt.Sprintf("a whole number above 0 per horizontal axis, %d in all", n)),
		want(spread, key+".step", a.Step, fmt.Sprintf("the metres between stations per horizontal axis, %d in all, and not 0 unless the count is 1", n)))
}

func (d Data) check() error {
	rising := true
	for i, p := range d.Mute {
		rising = rising && every(p[:], finite) && p[0] >= 0 && (i == 0 || p[0] > d.Mute[i-1][0])
	}
	f := d.Bandpass
	return cmp.Or(
		want(!slices.Contains(d.Files, ""), "data.files", d.Files, "paths that are not empty"),
		want(d.Shots == "all" || every(strings.Split(d.Shots, ","), isRange), "data.shots", d.Shots, allowedShots),
		want(finite(d.Datum), "data.datum", d.Datum, "a finite number of metres"),
		oneOf("data.elevations", d.Elevations, "up", "down"),
		optional("data.source_depth", d.SourceDepth, finite, "a finite number of metres"),
		want(rising, "data.mute", d.Mute, allowedMute),
		want(len(f) == 0 || len(f) == 4 && every(f, finite) && slices.IsSorted(f) && 0 <= f[0] && f[0] < f[3],
			"data.bandpass", f, "four frequencies in Hz that rise from 0 or more, such as [3, 6, 25, 30]"))
}

// isRange reports whether s is like "7" or "101-104".
func isRange(s string) bool {
	from, to, ranged := strings.Cut(s, "-")
	if !ranged {
		to = from
	}
	first, err1 := strconv.Atoi(strings.TrimSpace(from))
	last, err2 := strconv.Atoi(strings.TrimSpace(to))
	return err1 == nil && err2 == nil && first <= last
}

func (p Propagation) check() error {
	metres := p.Spacing.Metres
	return cmp.Or(
		want(p.MaxFrequency == 0 || positive(p.MaxFrequency), "propagation.max_frequency", p.MaxFrequency, allowedMaxFrequency),
		optional("propagation.max_depth", p.MaxDepth, finite, "a finite number of metres"),
		oneOf("propagation.order", p.Order, 4, 8, 12, 16),
		want(every(metres, positive) && (!p.Spacing.Model || len(metres) == 0), "propagation.spacing", metres, "just one of "+allowedSpacing),
		want(p.TimeStep == 0 || positive(float64(p.TimeStep)), "propagation.time_step", p.TimeStep, allowedSeconds))
}

func (i Imaging) check() error {
	return cmp.Or(
		oneOf("imaging.condition", i.Condition, "cross-correlation", "inverse-scattering"),
		oneOf("imaging.phase", i.Phase, "reflectivity", "adjoint"),
		optional("imaging.aperture", i.Aperture, func(x float64) bool { return x >= 0 }, `"auto", 0 or more metres, or inf for the whole model`))
}

func (c Compute) check() error {
	return cmp.Or(
		oneOf("compute.device", c.Device, "auto", "cpu", "cuda", "opencl"),
		want(c.Threads >= 0, "compute.threads", c.Threads, allowedCount),
		want(c.Threads <= bounded.MaxThreads, "compute.threads", c.Threads,
			fmt.Sprintf(`"auto" or at most %d, since it counts the threads of one rank`, bounded.MaxThreads)),
		want(c.RanksPerShot >= 0, "compute.ranks_per_shot", c.RanksPerShot, allowedCount),
		want(c.RanksPerShot <= mostRanks, "compute.ranks_per_shot", c.RanksPerShot, fmt.Sprintf(`"auto" or at most %d`, mostRanks)),
		want(c.Memory >= 0, "compute.memory", c.Memory, allowedBytes),
		oneOf("compute.wavefield", c.Wavefield, "auto", "snapshots", "boundaries", "checkpoints"),
		oneOf("compute.placement", c.Placement, "auto", "rank-order"),
		want(c.Timeout > 0, "compute.timeout", c.Timeout, `a duration above 0, such as "10m"`))
}

func (o Output) check() error {
	return cmp.Or(
		want(o.Image != "", "output.image", o.Image, allowedImage),
		want(o.Backups.Count >= 0, "output.backups", o.Backups.Count, allowedBackups),
		want(o.SaveEvery >= 0, "output.save_every", o.SaveEvery, `"0s" or longer`),
		want(every(o.Spacing, positive), "output.spacing", o.Spacing, "metres above 0"))
}

// checkAxes makes the lists by axis agree on 2D or 3D.
func (c Config) checkAxes() error {
	var err error
	dims, allowed := []int{2, 3}, "a list of 2 values (x, z) or 3 (x, y, z)"
	agree := func(key string, values any, n int) {
		if n > 0 && err == nil {
			err = want(slices.Contains(dims, n), key, values, allowed)
			dims, allowed = []int{n}, fmt.Sprintf("a list of %d values, like %s", n, key)
		}
	}
	agree("model.shape", c.Model.Shape, len(c.Model.Shape))
	agree("model.spacing", c.Model.Spacing, len(c.Model.Spacing))
	if c.Model.Azimuth == nil || len(c.Model.Origin) != 3 { // a turned line starts at a map x and y
		agree("model.origin", c.Model.Origin, len(c.Model.Origin))
	}
	agree("propagation.spacing", c.Propagation.Spacing.Metres, len(c.Propagation.Spacing.Metres))
	agree("imaging.window", c.Imaging.Window, len(c.Imaging.Window))
	agree("output.spacing", c.Output.Spacing, len(c.Output.Spacing))
	if s := c.Survey; s != nil {
		agree("survey.sources.first", s.Sources.First, len(s.Sources.First))
		agree("survey.receivers.first", s.Receivers.First, len(s.Receivers.First))
	}
	return err
}
