package survey_test

import (
	"errors"
	"os"
	"reflect"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/io/segy"
)

// checkRoundTrip writes all shots at once, last first, and indexes the result with the given options.
func checkRoundTrip(t *testing.T, s *survey.Survey, o survey.Options) {
	t.Helper()
	must(t, errors.Join(s.ChooseRecords("shots.SGY", "auto"), s.CreateRecords("out/partial")))
	written := make([]*survey.Gather, len(s.Shots))
	var writers errgroup.Group
	for shot := range slices.Backward(s.Shots) {
		g, err := s.Geometry(shot)
		must(t, err)
		for i := range g.Traces {
			g.Traces[i].Samples = slices.Repeat([]float32{float32(1000*shot + i)}, g.Traces[i].Count)
		}
		written[shot] = g
		writers.Go(func() error { return s.WriteRecords("out/partial", shot, g) })
	}
	must(t, writers.Wait())
	o.Files = []string{"out/partial"}
	back := index(t, o, s.Model)
	if !slices.EqualFunc(back.Shots, s.Shots, func(a, b survey.Shot) bool { return a.ID == b.ID && near(a.Source, b.Source) }) {
		t.Fatalf("read %+v, wrote %+v", back.Shots, s.Shots)
	}
	for shot, want := range written {
		if got := read(t, back, shot); !slices.EqualFunc(got.Traces, want.Traces, func(a, b survey.Trace) bool {
			placed := near(a.Receiver, b.Receiver)
			a.Receiver = b.Receiver
			return placed && reflect.DeepEqual(a, b)
		}) {
			t.Errorf("shot %d: read %+v, wrote %+v", shot, got, want)
		}
	}
}

func TestRegularRecordsIndexToTheSameSurvey(t *testing.T) {
	t.Chdir(t.TempDir())
	line := section()
	line.Frame = oblique()
	s, err := survey.Regular(streamer(), "all", line)
	must(t, err)
	checkRoundTrip(t, s, survey.Options{})

	patch := survey.Array{First: []float64{431200, 6477000, 7.25}, Step: []float64{112.5, 150}, Count: []int{4, 5}}
	s, err = survey.Regular(survey.Layout{Sources: patch, Receivers: patch, Duration: 0.02, Interval: 0.004}, "all", block(oblique()))
	must(t, err)
	checkRoundTrip(t, s, survey.Options{})
}

func TestRecordsKeepDatumDelayAndPlacesOffTheLine(t *testing.T) {
	t.Chdir(t.TempDir())
	odd := fields{segy.SourceY: 31, segy.CoordinateScalar: -10, segy.SourceElevation: 3, segy.Delay: -25, segy.TimeScalar: -10}
	o := survey.Options{Datum: 40, ElevationsDown: true, Files: save(t, "in.sgy", trace(7, 1001, 55, odd), trace(3, 20, 30), trace(3, 20, 5000), trace(7, 1001, 66, odd))}
	checkRoundTrip(t, index(t, o, section()), o)
}

func TestRecordsThatCannotBeWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	regular := func(duration, interval float64, origin grid.Point) *survey.Survey {
		l, model := streamer(), section()
		l.Duration, l.Interval, model.Frame.Origin = duration, interval, origin
		s, err := survey.Regular(l, "all", model)
		must(t, err)
		return s
	}
	wantError(t, regular(1, 0.004, grid.Point{}).ChooseRecords("shots.npy", "auto"), "shots.npy|.sgy")
	wantError(t, regular(70, 0.001, grid.Point{}).ChooseRecords("shots.sgy", "auto"), "70001|survey.duration")
	wantError(t, regular(1, 0.0003333, grid.Point{}).ChooseRecords("shots.sgy", "auto"), "whole microseconds")
	wantError(t, regular(1, 0.004, grid.Point{0, 5e9, 0}).ChooseRecords("shots.sgy", "auto"), "5e+09")
	wantError(t, regular(1, 0.004, grid.Point{}).WriteRecords("shots.sgy", 0, &survey.Gather{}), "3 traces, not 0")

	b := encode(t, trace(1, 10, 20), trace(2, 10, 20))
	b[3600+252+117]++ // the second trace's interval
	must(t, os.WriteFile("mixed.sgy", b, 0o666))
	wantError(t, index(t, survey.Options{Files: []string{"mixed.sgy"}}, section()).ChooseRecords("shots.sgy", "auto"), "0.004 s|0.004001 s")
}
