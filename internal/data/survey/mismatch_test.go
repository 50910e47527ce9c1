package survey_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/io/segy"
)

func wantWarning(t *testing.T, s *survey.Survey, words string) {
	t.Helper()
	wantWords(t, strings.Join(s.Warnings, "\n"), words)
	if words == "" && len(s.Warnings) > 0 {
		t.Errorf("the warnings are %q, want none", s.Warnings)
	}
}

func TestOffsetsThatContradictTheCoordinates(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		offset, scalar   int
		override         segy.Scalar
		ignore           bool
		unit             float64
		refusal, warning string
	}{
		{offset: -400, scalar: 1}, {scalar: -10}, {offset: 390, scalar: 1}, {offset: 400, scalar: -10, override: 1},
		{offset: 400, scalar: -10, refusal: "shot.sgy|0.1 times as far|data.coordinate_scalar|data.ignore_offsets"},
		{offset: 122, scalar: 1, refusal: "3.279 times as far"},
		{offset: 122, scalar: 1, ignore: true},
		{offset: 1312, scalar: 1}, {offset: 122, scalar: 1, unit: 0.3048}, // only the offsets are in the other unit
		{offset: 400, scalar: 1, override: -10, warning: "0.1 times as far"},
	} {
		o := survey.Options{Files: save(t, "shot.sgy", trace(1, 500, 100, fields{segy.Offset: c.offset, segy.CoordinateScalar: c.scalar}))}
		o.CoordinateScalar, o.IgnoreOffsets, o.UnitLength = c.override, c.ignore, c.unit
		if c.refusal == "" {
			wantWarning(t, index(t, o, section()), c.warning)
			continue
		}
		_, err := survey.Index(t.Context(), o, section())
		wantWords(t, fmt.Sprint(err), c.refusal)
	}
}

func TestOneShotWithAWrongScalarIsFoundAmongMany(t *testing.T) {
	t.Chdir(t.TempDir())
	var shots []fields
	for number := 1; number <= 30; number++ {
		shots = append(shots, trace(number, 500, 100, fields{segy.Offset: 400, segy.CoordinateScalar: 1}))
	}
	rescaled := trace(31, 5000, 1000, fields{segy.Offset: 400, segy.CoordinateScalar: -10})
	wantWarning(t, index(t, survey.Options{Files: save(t, "right.sgy", append(shots, rescaled)...)}, section()), "")

	wrong := trace(31, 500, 100, fields{segy.Offset: 400, segy.CoordinateScalar: -10})
	_, err := survey.Index(t.Context(), survey.Options{Files: save(t, "wrong.sgy", append(shots, wrong)...)}, section())
	wantWords(t, fmt.Sprint(err), "wrong.sgy|scalar is -10|0.1 times as far")
}

func TestFloatsUnderTheWrongFormatCode(t *testing.T) {
	t.Chdir(t.TempDir())
	const samples = 1500
	ieee := func(v float64) uint32 { return math.Float32bits(float32(v)) }
	ibm := func(v float64) uint32 {
		power := math.Floor(math.Log2(math.Abs(v))/4) + 1
		return ieee(v)&(1<<31) | uint32(64+power)<<24 | uint32(math.Abs(v)/math.Pow(16, power)*(1<<24))
	}
	for _, c := range []struct {
		code byte
		word func(float64) uint32
		want string
	}{
		{1, ibm, ""}, {5, ieee, ""}, {5, func(v float64) uint32 { return ieee(math.Copysign(3, v)) }, ""},
		{1, ieee, "are IEEE floats|migrated as such"}, {5, ibm, "are IBM floats|migrated as such"},
	} {
		for _, scale := range []float64{1e-9, 1, 1e7} {
			var out bytes.Buffer
			var h segy.Header
			e := segy.Encoder{Samples: samples, Interval: 4000}
			must(t, h.SetAll(trace(1, 500, 100)))
			must(t, e.WriteHeaders(&out, nil))
			must(t, e.WriteTrace(&out, h, make([]float32, samples)))
			b := out.Bytes()
			b[3225] = c.code
			for k := range samples {
				binary.BigEndian.PutUint32(b[3840+4*k:], c.word(scale*math.Cos(0.37*float64(k))*math.Exp(-float64(k)/300)))
			}
			must(t, os.WriteFile("shot.sgy", b, 0o666))
			wantWarning(t, index(t, survey.Options{Files: []string{"shot.sgy"}}, section()), c.want)
		}
	}
}

func TestIntegerSamplesAreWeighted(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		code    byte
		weight  int
		want    float32
		warning string
	}{{2, 0, 96, ""}, {2, 3, 12, ""}, {2, -1, 192, ""}, {2, 0x2020, 96, ""}, {5, 3, 100, ""}} {
		b := encode(t, trace(1, 500, 100, fields{169: c.weight}))
		b[3225] = c.code
		if c.code != 5 {
			binary.BigEndian.PutUint32(b[3844:], 96)
		}
		must(t, os.WriteFile("shot.sgy", b, 0o666))
		s := index(t, survey.Options{Files: []string{"shot.sgy"}}, section())
		wantWarning(t, s, c.warning)
		g, err := s.Read(0)
		must(t, err)
		if g.Traces[0].Samples[1] != c.want {
			t.Errorf("format %d with the weighting factor %d gives %v, want %g", c.code, c.weight, g.Traces[0].Samples, c.want)
		}
	}
}
