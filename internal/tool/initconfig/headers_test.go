package initconfig_test

import (
	"encoding/binary"
	"math"
	"os"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/io/segy"
)

// patchedJob returns a job with one shot of a direct wave, whose file has been changed by a function.
func patchedJob(t *testing.T, sign float64, patch func(fileHeader []byte, traceHeaders [][]byte)) rtmtest.Job {
	s := rtmtest.Reflection(2, 1, 10).Scaled(1)
	for i, g := range s.Receivers {
		s.Traces[i] = rtmtest.Exact(2, math.Abs(g[grid.X]-s.Source[grid.X]), len(s.Traces[i]))
	}
	j := rtmtest.New(t, 2, s.Scaled(sign))
	file, err := os.ReadFile(j.Path("shots/001.sgy"))
	rtmtest.Must(t, err)
	var headers [][]byte
	for i := range s.Traces {
		headers = append(headers, file[segy.Encoder{Samples: len(s.Traces[i])}.Offset(i):])
	}
	patch(file, headers)
	j.WriteFile("shots/001.sgy", file)
	return j
}

func TestTheDraftOverridesTheStatedPolarityOnlyIfItIsWrong(t *testing.T) {
	for sign, want := range map[float64]string{-1: "auto", 1: "normal"} {
		j := patchedJob(t, sign, func(file []byte, _ [][]byte) { binary.BigEndian.PutUint16(file[3256:], 1) })
		if drafted, _, _ := draft(t, j, "new.toml", "shots/001.sgy", "vp.npy"); drafted.Data.Polarity != want {
			t.Errorf("with the sign %g the polarity is %q, want %q", sign, drafted.Data.Polarity, want)
		}
	}
}

func TestTheDraftCountsADepthOnceAndPassesOnTheCrossChecks(t *testing.T) {
	j := patchedJob(t, 1, func(_ []byte, headers [][]byte) {
		for _, h := range headers {
			copy(h[segy.SourceElevation-1:], h[segy.ReceiverElevation-1:][:4])
			binary.BigEndian.PutUint16(h[segy.TotalStatic-1:], 4)
		}
	})
	drafted, _, checks := draft(t, j, "new.toml", "shots/001.sgy", "vp.npy")
	if drafted.Data.Headers["source_elevation"].Byte != segy.NoByte {
		t.Errorf("data.headers is %v", drafted.Data.Headers)
	}
	rtmtest.WantText(t, checks, "counted twice")
	rtmtest.WantText(t, checks, "bytes 103-104")
}

func TestTheDraftPassesOnTheWarningsAboutTheModel(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	j.WriteModel("vp.npy", 2, func(x, z float64) float64 {
		if x == 170 && z == 200 {
			return 7500
		}
		return rtmtest.Velocity
	})
	_, plan, checks := draft(t, j, "new.toml", "shots/001.sgy", "vp.npy")
	rtmtest.WantText(t, strings.Join(plan.Warnings, "\n"), "7500")
	rtmtest.WantText(t, checks, "7500")
}
