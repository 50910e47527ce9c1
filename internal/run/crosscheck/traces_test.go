package crosscheck_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/run/crosscheck"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/internal/tool/inspect"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/rtm/config"
)

type headerFields = map[segy.Field]int

// A slip is a change to a clean marine line of three shots, whose traces last a second.
type slip struct {
	// fields returns the trace header fields that differ, for a shot and a receiver.
	fields func(shot, receiver int) headerFields
	// binary holds two-byte fields of the binary header.
	binary   map[int]uint16
	interval int
	keys     []string
}

func everywhere(f headerFields) func(int, int) headerFields {
	return func(int, int) headerFields { return f }
}

// rollingGround puts the stations 20 to 80 m below an elevation, with holes of 6 m.
func rollingGround(top int) func(int, int) headerFields {
	return func(shot, receiver int) headerFields {
		return headerFields{
			segy.SourceElevation: top - 20 - 30*shot, segy.SourceDepth: 6, segy.ReceiverElevation: top - 20 - 6*receiver,
		}
	}
}

func (s slip) write(t *testing.T) (path string) {
	var file bytes.Buffer
	e := segy.Encoder{Samples: 251, Interval: 4000}
	if s.interval != 0 {
		e.Interval = s.interval
	}
	rtmtest.Must(t, e.WriteHeaders(&file, nil))
	for at, v := range s.binary {
		binary.BigEndian.PutUint16(file.Bytes()[at-1:], v)
	}
	for shot := range 3 {
		for receiver := range 11 {
			fields := headerFields{
				segy.FieldRecord: shot + 1, segy.SourceX: 100 + 400*shot, segy.ReceiverX: 100 * receiver,
				segy.SourceDepth: 10, segy.ReceiverElevation: -12,
			}
			if s.fields != nil {
				maps.Copy(fields, s.fields(shot, receiver))
			}
			var h segy.Header
			rtmtest.Must(t, errors.Join(h.SetAll(fields), e.WriteTrace(&file, h, rtmtest.Exact(2, 500, e.Samples))))
		}
	}
	path = filepath.Join(t.TempDir(), "shots.sgy")
	rtmtest.Must(t, os.WriteFile(path, file.Bytes(), 0o666))
	return path
}

// findings returns what the run says of a file, with more keys. It checks that rtm inspect says so too.
func (s slip) findings(t *testing.T, path string, keys ...string) string {
	const text = `model = { vp = 1500, shape = [51, 21], spacing = [20, 20] }
data.files = ["shots.sgy"]
source.peak_frequency = 20`
	c, err := config.Parse(filepath.Join(filepath.Dir(path), "run.toml"), text, append(s.keys, keys...))
	rtmtest.Must(t, err)
	summary, err := inspect.File(t.Context(), path, inspect.Options{Model: c.Model, Data: c.Data})
	rtmtest.Must(t, err)
	summary.CrossCheck(t.Context(), c)

	doubts, refusal := plan.CrossCheck(t.Context(), c, 1)
	said := "warning: " + strings.Join(doubts, "\nwarning: ")
	switch {
	case refusal != nil:
		doubts, said = []string{refusal.Error()}, "refusal: "+refusal.Error()
	case doubts == nil:
		said = ""
	}
	for _, finding := range doubts {
		if !strings.Contains(fmt.Sprint(summary.Warnings), finding) {
			t.Errorf("rtm inspect gives %q, without %q", summary.Warnings, finding)
		}
	}
	return said
}

func TestEachSlipInTheTracesIsNamedAndItsCureWorks(t *testing.T) {
	const none = `="none"`
	varying := func(f segy.Field, low, step int) func(int, int) headerFields {
		return func(_, receiver int) headerFields { return headerFields{f: low + step*(receiver%2)} }
	}
	for name, c := range map[string]struct {
		slip
		// want is the start of the finding, and other words of it after bars.
		want, cure string
	}{
		"interval in ms":     {slip{interval: 4}, "refusal|is 4 microseconds|data.interval = 0.004", "data.interval=0.004"},
		"frequency in kHz":   {slip{keys: []string{"source.peak_frequency=0.01"}}, "refusal|peak_frequency|kHz, give 10", "source.peak_frequency=10"},
		"band-pass in kHz":   {slip{keys: []string{"data.bandpass=[0.003,0.006,0.04,0.05]"}}, "refusal|data.bandpass|kHz", "data.bandpass=[]"},
		"top in kHz":         {slip{keys: []string{"propagation.max_frequency=0.05"}}, "refusal|max_frequency|kHz", "propagation.max_frequency=50"},
		"beyond Nyquist":     {slip{keys: []string{"source.peak_frequency=20000"}}, "refusal|Nyquist|125 Hz", "source.peak_frequency=20"},
		"odd scalar":         {slip{fields: everywhere(headerFields{segy.ElevationScalar: 3})}, "warning|scalar 3", "data.headers.elevation_scalar" + none},
		"depth twice":        {slip{fields: everywhere(headerFields{segy.SourceElevation: -10})}, "refusal|counted twice", "data.headers.source_elevation" + none},
		"depth cancelled":    {slip{fields: everywhere(headerFields{segy.SourceElevation: 10})}, "refusal|counted twice", "data.source_depth=10"},
		"from the sea floor": {slip{fields: everywhere(headerFields{segy.SourceElevation: -300, segy.SourceWaterDepth: 300})}, "refusal|sea floor", "data.hole_depth=10"},
		"charge in the air": {slip{fields: rollingGround(400), keys: []string{"data.datum=400", "data.source_depth=6"}},
			"refusal|z = 20 to 80|data.hole_depth = 6", "data.headers.source_elevation" + none},
		"charge in the air, with no datum": {slip{fields: rollingGround(0), keys: []string{"data.source_depth=6"}},
			"refusal|data.hole_depth = 6", "data.headers.source_elevation" + none},
		"charges at one level": {slip{fields: rollingGround(400), keys: []string{"data.datum=400", "data.source_depth=100"}},
			"refusal|data.hole_depth = 100", "data.headers.source_elevation" + none},
		"geophones in the air": {slip{fields: rollingGround(400), keys: []string{"data.datum=400", "data.receiver_depth=0"}},
			"refusal|receiver at z = 0 m, in the air", "data.headers.receiver_elevation" + none},
		"holes in cm": {slip{keys: []string{"data.datum=400"},
			fields: everywhere(headerFields{segy.SourceElevation: 380, segy.ReceiverElevation: 380, segy.SourceDepth: 300})},
			"refusal|300 m below the ground", "data.hole_depth=3"},
		"tow depth in cm": {slip{fields: everywhere(headerFields{segy.SourceDepth: 300, segy.SourceWaterDepth: 80})},
			"warning|exceeds the water depth", "data.source_depth=3"},
		"nodes": {slip{fields: everywhere(headerFields{segy.ReceiverElevation: 0, segy.ReceiverWaterDepth: 390})},
			"warning|33 of 33|water-depth", "data.receiver_depth=water-depth"},
		"no tow depth": {slip{fields: everywhere(headerFields{segy.SourceDepth: 0, segy.SourceWaterDepth: 390})},
			"warning|data.source_depth", "data.source_depth=6"},
		"statics applied":         {slip{fields: varying(segy.TotalStatic, -8, 48)}, "warning|-8 to 40 ms|103-104", "data.statics=undo"},
		"statics pending":         {slip{fields: varying(segy.ReceiverStatic, 0, 10)}, "warning|0 to 10 ms|99-102", "data.statics=keep"},
		"a tenth of the interval": {slip{interval: 100}, "refusal|data.interval overrides", "data.interval=0.004"},
		"no depths":               {slip{fields: everywhere(headerFields{segy.SourceDepth: 0})}, "warning|every source is at depth 0", "data.source_depth=0"},
		"measured depth twice":    {slip{fields: everywhere(headerFields{segy.SourceElevation: -12})}, "refusal|counted twice", "data.source_depth=10"},
		"depth twice in two shots": {slip{fields: func(shot, _ int) headerFields { return headerFields{segy.SourceElevation: []int{-10, -10, 1}[shot]} }},
			"refusal|counted twice", "data.source_depth=10"},
		"charge in the air over a well": {slip{keys: []string{"data.datum=400", "data.source_depth=6"},
			fields: everywhere(headerFields{segy.SourceElevation: 380, segy.ReceiverElevation: 100})},
			"refusal|data.hole_depth = 6", "data.headers.source_elevation" + none},
		"geophones without elevations": {slip{keys: []string{"data.datum=400"},
			fields: everywhere(headerFields{segy.SourceElevation: 380, segy.ReceiverElevation: 0})},
			"refusal|every receiver has the elevation 0", "data.receiver_depth=20"},
		"time scalar in revision 0": {slip{binary: map[int]uint16{3501: 0}, fields: everywhere(headerFields{segy.Delay: 4, segy.TimeScalar: 10})},
			"warning|40 ms", "data.headers.time_scalar=215"},
		"numbers that pass for constants": {slip{fields: func(_, receiver int) headerFields { return headerFields{segy.Transduction: 100 + receiver, 211: 3} }},
			"warning|multiplied|100 to 110", "data.headers.transduction=205"},
		"lag":              {slip{fields: everywhere(headerFields{segy.LagB: 30})}, "warning|30 ms|source.delay", "data.headers.lag_b" + none},
		"stale mute":       {slip{fields: everywhere(headerFields{segy.MuteEnd: 260})}, "warning|111-114", "data.headers.mute_end" + none},
		"polarity":         {slip{binary: map[int]uint16{3257: 1}, keys: []string{"data.polarity=normal"}}, "warning|3257-3258", "data.polarity=reversed"},
		"instrument gain":  {slip{fields: varying(segy.InstrumentGain, 12, 12)}, "warning|12 to 24 dB", "data.headers.instrument_gain" + none},
		"weighting":        {slip{fields: varying(segy.Weighting, 0, 3)}, "warning|169-170", "data.headers.weighting" + none},
		"units":            {slip{fields: varying(segy.ValueUnit, 1, 2)}, "warning|203-204", "data.headers.value_unit" + none},
		"transduction":     {slip{fields: varying(segy.Transduction, 5, 2)}, "warning|205-210", "data.headers.transduction" + none},
		"vibrator's phase": {slip{binary: map[int]uint16{3259: 3}}, "warning|90°", ""},
		"uncorrelated":     {slip{binary: map[int]uint16{3237: 8000, 3249: 1}}, "warning|correlate them", ""},
		"AGC":              {slip{binary: map[int]uint16{3253: 3}}, "warning|automatic gain control", ""},
	} {
		t.Run(name, func(t *testing.T) {
			path := c.write(t)
			got := c.findings(t, path)
			words := strings.Split(c.want, "|")
			for i, word := range words {
				if !strings.Contains(got, word) || i == 0 && !strings.HasPrefix(got, word) {
					t.Errorf("%q lacks %q", got, word)
				}
			}
			if c.cure == "" {
				return
			}
			if got := c.findings(t, path, c.cure); got != "" {
				t.Errorf("with %s: %s", c.cure, got)
			}
		})
	}
}

func TestCleanTracesDrawNoFinding(t *testing.T) {
	for name, s := range map[string]slip{
		"marine":                 {},
		"reversed polarity":      {binary: map[int]uint16{3257: 1}},
		"depth in the elevation": {fields: everywhere(headerFields{segy.SourceElevation: -10, segy.SourceDepth: 0}), keys: []string{"data.source_depth=6"}},
		"tow depths in the elevation": {keys: []string{"data.source_depth=8"}, fields: func(shot, _ int) headerFields {
			return headerFields{segy.SourceElevation: -6 - 2*shot, segy.SourceDepth: 0}
		}},
		"land":                        {fields: rollingGround(400), keys: []string{"data.datum=400", "data.hole_depth=6"}},
		"one hole as deep as its top": {fields: rollingGround(14)},
		"surface at the datum":        {fields: everywhere(headerFields{segy.SourceElevation: 10}), keys: []string{"data.datum=10"}},
		"lag and delay agree":         {fields: everywhere(headerFields{segy.LagA: -4, segy.Delay: 4})},
		"mute applied":                {fields: everywhere(headerFields{segy.MuteEnd: 48})},
		"one gain":                    {fields: everywhere(headerFields{segy.InstrumentGain: 24})},
		"a tank experiment": {interval: 4, fields: everywhere(headerFields{segy.CoordinateScalar: -1000, segy.ElevationScalar: -1000}),
			keys: []string{"model.spacing=[0.02,0.02]", "source.peak_frequency=20000"}},
	} {
		if got := s.findings(t, s.write(t)); got != "" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestASpacingInKilometresIsNamedAndNotItsEffect(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Reflection(2, 1, 300))
	_, err := plan.CrossCheck(t.Context(), j.Config("model.spacing=[0.01,0.01]"), 1)
	rtmtest.WantText(t, fmt.Sprint(err), "kilometres, set model.spacing = [10, 10]")
}

func TestAShotThatWouldSwampTheOthersIsRefused(t *testing.T) {
	shots := rtmtest.Line(3)
	shots[1] = shots[1].Scaled(1e6)
	j := rtmtest.New(t, 2, shots...)
	_, err := plan.CrossCheck(t.Context(), j.Config(), 1)
	rtmtest.WantText(t, fmt.Sprint(err), "shot 2 is")
	for _, cure := range []string{"data.shots=1,3", "data.keep_wild=true"} {
		_, err := plan.CrossCheck(t.Context(), j.Config(cure), 1)
		rtmtest.Must(t, err)
	}
}

func TestAReceiverDepthThatIsAlsoItsElevationIsRefused(t *testing.T) {
	headers := survey.HeaderStatistics{Receivers: survey.DepthStatistics{BothFields: 10, Repeated: 10}}
	_, err := crosscheck.Run(t.Context(), crosscheck.Inputs{Config: config.Default(), Headers: headers})
	rtmtest.WantText(t, fmt.Sprint(err), "counted twice", "data.headers.receiver_elevation")
}

func TestInspectComparesAModelWithTheShotsOfItsRun(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Reflection(2, 1, 300))
	c := j.Config("model.spacing=[32.81,32.81]")
	summary, err := inspect.File(t.Context(), j.Path("vp.npy"), inspect.Options{Model: c.Model, Data: c.Data})
	rtmtest.Must(t, err)
	summary.CrossCheck(t.Context(), c)
	rtmtest.WantText(t, fmt.Sprint(summary.Warnings), "were in feet")
}
