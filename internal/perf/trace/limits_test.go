package trace

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func TestATraceIsReadOnlyIfAllItsRanksFitInMemory(t *testing.T) {
	const each = 100
	folder := fstest.MapFS{}
	for rank := range 2 {
		folder[FileName(rank)] = encode(t, Header{Rank: rank, Ranks: 2}, func(w *Writer) {
			for range each {
				w.Send(time.Second, 0, 1, 8)
			}
		})
	}
	whole, err := read(folder, 2*each*bytesPerEvent)
	must(t, err)
	if whole.Events() != 2*each || whole.Cut != nil {
		t.Errorf("at the limit, %d events are read, and %v is cut", whole.Events(), whole.Cut)
	}
	if _, err := read(folder, 2*each*bytesPerEvent-1); err == nil || !strings.Contains(err.Error(), "over 199 events") {
		t.Errorf("over the limit, the error is %v", err)
	}
}

func TestAPipeInATraceCountsAsMissing(t *testing.T) {
	pipe := encode(t, Header{Rank: 1, Ranks: 2}, onePhase)
	pipe.Mode = fs.ModeNamedPipe
	got, err := ReadFS(fstest.MapFS{FileName(0): encode(t, Header{Ranks: 2}, onePhase), FileName(1): pipe})
	must(t, err)
	if !slices.Equal(got.Missing, []string{FileName(1)}) {
		t.Errorf("%v is missing", got.Missing)
	}
}
