package inspect_test

import (
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/tool/inspect"
	"rtm.example/rtm/io/segy"
)

func TestSuspiciousHeadersAreNamed(t *testing.T) {
	all := func(h header) func(int, header) header { return func(int, header) header { return h } }
	for want, change := range map[string]func(i int, h header) header{
		"receivers 10 times as far": all(header{segy.CoordinateScalar: 1}),
		"receivers 3.281 times as far": func(_ int, h header) header {
			return header{segy.SourceX: h[segy.SourceX] * 3281 / 1000, segy.ReceiverX: h[segy.ReceiverX] * 3281 / 1000}
		},
		"scalar changes between traces": func(i int, h header) header {
			for _, f := range []segy.Field{segy.CoordinateScalar, segy.SourceX, segy.SourceY, segy.ReceiverX, segy.ReceiverY} {
				h[f] /= 1 + 9*(i%2)
			}
			return h
		},
		"plainly lengths": all(header{segy.CoordinateUnits: 3}),
		"project the survey": func(i int, _ header) header {
			return header{segy.CoordinateUnits: 3, segy.SourceX: 20 + i/10, segy.ReceiverX: 30 + i, segy.SourceY: 600, segy.ReceiverY: 600}
		},
		`9 m above z = 0. On land, set data.datum`:      all(header{segy.ReceiverElevation: 9}),
		"all 3 shots have one source position":          all(header{segy.SourceX: 0, segy.Offset: 0}),
		"1 field record numbers have 3 distinct source": all(header{segy.FieldRecord: 1}),
		"name them in [data.headers]":                   all(header{segy.ReceiverX: 0, segy.ReceiverY: 0}),
		"no trace is used":                              all(header{segy.Identification: 2}),
		"10 traces at 5 receiver positions": func(i int, _ header) header {
			return streamer(i - i%2)
		},
		`30 shots and only 1 receiver positions; data.gather = "receiver"`: func(_ int, h header) header {
			return header{segy.SourceX: h[segy.ReceiverX] + h[segy.FieldRecord], segy.ReceiverX: 4_500_000, segy.Offset: 0}
		},
	} {
		s := read(t, write(t, "a.sgy", encode(t, "a.sgy", rickers(30), change)), defaults())
		if len(s.Warnings) == 0 || !strings.Contains(s.Warnings[0], want) || len(s.Warnings) > 1 && s.Kind == inspect.Shots {
			t.Errorf("the warnings are %q, want one with %q", s.Warnings, want)
		}
	}
}

func TestTheKeysThatAWarningNamesRemoveIt(t *testing.T) {
	path := write(t, "a.sgy", encode(t, "a.sgy", rickers(30), func(_ int, h header) header {
		return header{segy.CoordinateScalar: 1, segy.CDPX: h[segy.ReceiverX], segy.ReceiverX: 0, segy.ReceiverElevation: 9}
	}))
	o := defaults()
	o.Data.CoordinateScalar, o.Data.Headers, o.Data.Elevations = new(-10), segy.Remap{"receiver_x": {Byte: 181}}, "down"
	if s := read(t, path, o); len(s.Warnings) > 0 || s.Survey.Offset.String() != "100 to 325" {
		t.Errorf("the offsets are %v, with the warnings %q", s.Survey.Offset, s.Warnings)
	}
}

func TestAModelIsJudgedAsAMigrationWould(t *testing.T) {
	good := make([]float32, 20*30)
	for i := range good {
		good[i] = 1500 + 37.3*float32(i%30)
	}
	holed, swapped := slices.Clone(good), comm.Bytes(slices.Clone(good))
	holed[65] = 0
	for word := range slices.Chunk(swapped, 4) {
		slices.Reverse(word)
	}
	o := defaults()
	o.Model.Shape = []int{20, 30}
	for want, data := range map[string][]byte{"": comm.Bytes(good), "in 1 of its 600 cells": comm.Bytes(holed), "byte order": swapped} {
		got := strings.Join(read(t, write(t, "vp.bin", data), o).Warnings, "\n")
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("the warnings are %q, want %q", got, want)
		}
	}
	o.Model.Shape = []int{21, 30}
	if _, err := inspect.File(t.Context(), write(t, "vp.bin", comm.Bytes(good)), o); err == nil || !strings.Contains(err.Error(), "2400") {
		t.Errorf("a wrong shape gives %v, want the file's size", err)
	}
}

func TestATruncatedFileIsRefused(t *testing.T) {
	data := encode(t, "a.sgy", rickers(3), nil)
	_, err := inspect.File(t.Context(), write(t, "a.sgy", data[:len(data)-40]), defaults())
	if err == nil || !strings.Contains(err.Error(), "2 whole traces of 100 samples and 600 bytes left over") {
		t.Errorf("got %v", err)
	}
}
