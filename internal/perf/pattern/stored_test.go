package pattern

import (
	"encoding/json"
	"io"
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"rtm.example/rtm/internal/perf/trace"
)

// stored is a real trace in the first format: six short shots on two groups of two ranks. Never rewrite it.
const stored = "../../../testdata/trace-1"

func TestTheStoredTraceOpens(t *testing.T) {
	read, err := trace.Read(stored)
	if err != nil {
		t.Fatal(err)
	}
	found := Analyse(read)
	if found.Ranks != 4 || found.Events != 2968 || len(found.Cut)+len(found.Missing) > 0 || read.Ranks[3].Host != "n1" {
		t.Errorf("read %d events of %d ranks in %g s; cut %v, missing %v", found.Events, found.Ranks, found.Seconds, found.Cut, found.Missing)
	}
	if p := tagged(t, found, 10); p.Kind != "pair" || p.Copies != 2 || p.Count != 510 || p.Messages != 2 || !slices.Equal(p.Tags, []int{10, 11}) {
		t.Errorf("the exchange is %+v", p)
	}
	if p := tagged(t, found, 113); len(p.Ranks) != 4 || slices.Contains(p.Tags, 101) || slices.Contains(tagged(t, found, 101).Tags, 10) {
		t.Errorf("the reduction is %+v", p)
	}
}

// FuzzRead passes two rank files to all that reads them.
func FuzzRead(f *testing.F) {
	s := newSim(2, 1)
	s.buffered = false
	for range 3 {
		stencil(2, 1, 1, 2)(s)
		ring(s)
	}
	s.end(f)
	f.Add(s.folder[0].Bytes(), s.folder[1].Bytes())
	var starts [2][]byte
	for rank := range starts {
		file, err := os.ReadFile(stored + "/" + trace.FileName(rank))
		if err != nil {
			f.Fatal(err)
		}
		starts[rank] = file[:800]
	}
	f.Add(starts[0], starts[1])
	f.Fuzz(func(t *testing.T, first, second []byte) {
		read, err := trace.ReadFS(fstest.MapFS{trace.FileName(0): {Data: first}, trace.FileName(1): {Data: second}})
		if err != nil {
			return
		}
		for rank, r := range read.Ranks {
			for i, o := range r.Ops {
				if other := read.Partner(&o); other != nil && (int(other.Peer) != rank || int(other.Partner) != i || other.Is(trace.Send) == o.Is(trace.Send)) {
					t.Fatalf("%+v of rank %d is matched with %+v", o, rank, *other)
				}
			}
		}
		if _, err := json.Marshal(Analyse(read)); err != nil {
			t.Fatal(err)
		}
		if err := read.Perfetto(io.Discard); err != nil {
			t.Fatal(err)
		}
	})
}
