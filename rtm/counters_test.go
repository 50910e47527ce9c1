package rtm_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"reflect"
	"slices"
	"testing"

	"rtm.example/rtm/internal/perf/findings"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm/result"
)

func parseReport(t *testing.T, path string) (*result.Report, []byte) {
	t.Helper()
	text, err := os.ReadFile(path)
	rtmtest.Must(t, err)
	r, err := result.ParseReport(text)
	rtmtest.Must(t, err)
	return r, text
}

// wantAccounted checks the counters of a 2D run in which each shot is cut in two.
func wantAccounted(t *testing.T, r *result.Report, shots int, phases ...result.Phase) {
	t.Helper()
	c, cells, sent := r.Counters, 0, 0
	for i, rank := range c.Ranks {
		var seconds float64
		for p, s := range rank.Seconds {
			seconds += float64(s)
			if s < 0 || s == 0 && slices.Contains(phases, result.Phase(p)) {
				t.Errorf("rank %d spent %g s on %s", i, s, c.Phases[p])
			}
		}
		if len(rank.Neighbours) != 1 || rank.Host == "" || rank.Work <= float32(rank.Cells) ||
			seconds > r.Seconds || i == 0 && math.Abs(seconds/c.Seconds-1) > 0.25 {
			t.Fatalf("in %g s of shots, rank %d is %+v", c.Seconds, i, rank)
		}
		if w := rank.Storage; w == nil || w.Read > rank.Seconds[result.Read] || w.Save > rank.Seconds[result.Save] ||
			float64(w.Start) > c.Start || float64(w.Finish) > r.FinishSeconds() {
			t.Errorf("rank %d waited for storage for %+v of %v", i, w, rank.Seconds)
		}
		n := rank.Neighbours[0]
		other := c.Ranks[n.Rank]
		if other.Group != rank.Group || other.Neighbours[0].Rank != i ||
			slices.Equal(other.Piece, rank.Piece) || n.Gbps <= 0 ||
			rank.Pace < 0.999*rank.Work || rank.Pace > 2.001*max(rank.Work, other.Work) {
			t.Errorf("rank %d is %+v, and its neighbour %+v", i, rank, other)
		}
		cells, sent = cells+rank.Cells, sent+n.Bytes
	}
	if len(c.Ranks) != r.Ranks || len(c.Shots) != shots || cells != r.CellUpdates || sent != r.Border.Bytes {
		t.Errorf("%d ranks ran %d shots, updated %d cells and sent %d bytes; the report is %+v",
			len(c.Ranks), len(c.Shots), cells, sent, r)
	}
	for _, s := range c.Shots {
		edges := slices.Concat(s.Edges...)
		if s.Source[0] != 50+100*float64(s.Number) || len(edges) != 5 || !slices.IsSorted(s.Edges[0]) ||
			edges[0] != 0 || edges[4] != float32(c.Extent[1]) ||
			s.Start < float32(c.Start) || float64(s.Start+s.Seconds) > r.Seconds || s.Work <= 0 {
			t.Errorf("the shot is %+v", s)
		}
	}
	if (r.Energy.JoulesPerShot > 0) == (len(r.Energy.Sources) == 0) ||
		r.Energy.JoulesPerShot == 0 && r.Energy.Unknown == "" {
		t.Errorf("the energy is %+v", r.Energy)
	}
}

func TestTheReportAccountsForEveryRank(t *testing.T) {
	eachDevice(t, func(t *testing.T, device string) {
		j := rtmtest.New(t, 2, rtmtest.Line(2)...)
		_, r := j.Migrate(4, device, ranksPerShot(2), "compute.wavefield=boundaries", "output.report=$/logs/run.json")
		wantAccounted(t, r, 2, result.Read, result.Forward, result.Backward, result.Wait, result.Replay, result.Reduce)
		stored, _ := parseReport(t, j.Path("logs/run.json"))
		if !reflect.DeepEqual(stored.Counters, r.Counters) || stored.Picture != "../image.png" {
			t.Errorf("the file holds %+v, want %+v", stored, r)
		}
	})
}

func TestViewsAreCountedApartFromSaving(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	for _, set := range []string{"output.shot_images=$/each", "output.snapshots=[0.2]"} {
		_, r := j.Migrate(2, ranksPerShot(2), set)
		wantAccounted(t, r, 1, result.View)
	}
}

func TestModellingHasCountersToo(t *testing.T) {
	_, r := modelTraces(t, rtmtest.New(t, 2, rtmtest.Line(2)...), 2, ranksPerShot(2))
	wantAccounted(t, r, 2, result.Read, result.Forward, result.Wait, result.Reduce)
	if s := r.Counters.Ranks[0].Seconds; s[result.Backward] != 0 || s[result.Save] == 0 || r.Picture != "" {
		t.Errorf("rank 0 spent %v, and the picture is %q", s, r.Picture)
	}
}

// Every release must open this report, of a real run in which rank 1 was stopped for most of the time.
func TestTheStoredReportOpens(t *testing.T) {
	r, text := parseReport(t, "../testdata/report-1.json")
	strict := json.NewDecoder(bytes.NewReader(text))
	strict.DisallowUnknownFields()
	rtmtest.Must(t, strict.Decode(new(result.Report)))
	if f := findings.Find(r, nil); len(f) == 0 || f[0].Kind != "slow-rank" || !slices.Equal(f[0].Ranks, []int{1}) {
		t.Errorf("the findings are %+v", f)
	}
	for want, change := range map[string][2]string{
		"format version 2":         {`"version": 1`, `"version": 2, "ranks": "many"`},
		"not a whole run report":   {"\n}\n", ""},
		"lacks a version or count": {`"counters"`, `"other"`},
		"has the neighbour 7":      {`"rank":1`, `"rank":7`},
		"is in group -1":           {`"group":0`, `"group":-1`},
		"on group 3, which has no": {`"group":0,"start"`, `"group":3,"start"`},
	} {
		_, err := result.ParseReport(bytes.Replace(text, []byte(change[0]), []byte(change[1]), 1))
		if err == nil {
			t.Fatalf("want an error with %q", want)
		}
		rtmtest.WantText(t, err.Error(), want)
	}
}
