package trace

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func encode(t *testing.T, h Header, write func(*Writer)) *fstest.MapFile {
	var b bytes.Buffer
	w := NewWriter(&b, h)
	write(w)
	w.End()
	must(t, w.Flush())
	return &fstest.MapFile{Data: b.Bytes()}
}

func onePhase(w *Writer) { w.Phase("read", 0, time.Second) }

func TestAFileCutAnywhereIsReadUpToItsLastWholeRecord(t *testing.T) {
	var b bytes.Buffer
	w := NewWriter(&b, Header{Rank: 1, Ranks: 2})
	var ends []int // of the header, then of each record that adds an event or ends a request
	for _, write := range []func(){
		func() {},
		func() { w.Send(time.Hour, 0, 300, 1<<20) },
		func() { w.Phase("forward", time.Hour, 2*time.Hour) },
		func() { w.Wait(0, Wait{Began: 2 * time.Hour, Ended: 3 * time.Hour, Thread: "saver"}) },
		func() { w.Collective("reduce", 300, time.Hour, 4*time.Hour) },
		w.End,
	} {
		write()
		must(t, w.Flush())
		ends = append(ends, b.Len())
	}
	whole, name := encode(t, Header{Ranks: 2}, func(*Writer) {}), []string{FileName(1)}
	for size := range b.Len() + 1 {
		read, err := ReadFS(fstest.MapFS{FileName(0): whole, FileName(1): {Data: b.Bytes()[:size]}})
		must(t, err)
		got := read.Events()
		if ops := read.Ranks[1].Ops; len(ops) > 0 && ops[0].Is(Finished) {
			got++
		}
		records, _ := slices.BinarySearch(ends, size+1)
		if got != min(max(records-1, 0), 4) || slices.Equal(read.Missing, name) != (records == 0) || slices.Equal(read.Cut, name) != (0 < records && size < b.Len()) {
			t.Errorf("%d of %v bytes give %d records, missing %v, cut %v", size, ends, got, read.Missing, read.Cut)
		}
	}
	read, err := ReadFS(fstest.MapFS{FileName(1): {Data: append(b.Bytes()[:ends[2]], make([]byte, 4096)...)}})
	must(t, err)
	if read.Events() != 2 || !slices.Equal(read.Cut, name) {
		t.Errorf("with a tail of zeros: %+v", read)
	}
}

func TestDriftIsTakenOutBetweenTwoOffsets(t *testing.T) {
	const s = time.Second
	read, err := ReadFS(fstest.MapFS{
		FileName(0): encode(t, Header{Ranks: 2}, func(w *Writer) { w.Phase("read", 500*s, 750*s) }),
		FileName(1): encode(t, Header{Rank: 1, Ranks: 2}, func(w *Writer) { // 60 s ahead, and gaining 0.1%
			w.Clock(ClockOffset{At: 60 * s, Offset: -60 * s})
			w.Phase("read", 560*s+s/2, 810*s+3*s/4)
			w.Clock(ClockOffset{At: 1061 * s, Offset: -61 * s})
		}),
	})
	must(t, err)
	if a, b := read.Ranks[0].Phases[0], read.Ranks[1].Phases[0]; (a.Began-b.Began).Abs() > 1 || (a.Ended-b.Ended).Abs() > 1 {
		t.Errorf("%+v on rank 0 is %+v on rank 1", a, b)
	}
}

func TestFilesOfAnEarlierRunDoNotMixIn(t *testing.T) {
	earlier := time.Now()
	later := earlier.Add(time.Nanosecond)
	read, err := ReadFS(fstest.MapFS{
		FileName(0): encode(t, Header{earlier, 0, 3, "old"}, onePhase),
		FileName(1): encode(t, Header{later, 1, 3, "new"}, onePhase),
		FileName(2): encode(t, Header{later, 1, 3, "a copy"}, onePhase),
		FileName(3): encode(t, Header{earlier.Add(-time.Hour), 3, 4, "older"}, onePhase),
	})
	must(t, err)
	if len(read.Ranks) != 3 || read.Events() != 1 || read.Ranks[1].Host != "new" || !slices.Equal(read.Missing, []string{FileName(0), FileName(2)}) {
		t.Errorf("read %+v", read)
	}
}

func TestWhatIsNoTraceIsRefused(t *testing.T) {
	for text, want := range map[string]string{"rtm-trace 2\nanything": "rank-00000.trace: trace format version 2 is unknown", "notes\n": "no readable rank file"} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, FileName(0)), []byte(text), 0o666))
		if _, err := Read(dir); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), dir) {
			t.Errorf("%q gives %v", text, err)
		}
	}
	if _, err := Read(filepath.Join(t.TempDir(), "absent")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("an absent folder gives %v", err)
	}
}

func TestTheTimelineHasAnArrowForEachMessageAndNoOverlap(t *testing.T) {
	const us, host = time.Microsecond, `n"1</script>`
	read, err := ReadFS(fstest.MapFS{
		FileName(0): encode(t, Header{Ranks: 3}, func(w *Writer) {
			w.Phase("forward", 0, 10*us)
			w.Phase("save", 5*us, 20*us)
			w.Wait(w.Send(7*us, 1, 1, 8), Wait{Began: 7 * us, Ended: 8 * us})
			w.Receive(9*us, 2, 1)
		}),
		FileName(1): encode(t, Header{Rank: 1, Ranks: 3, Host: host}, func(w *Writer) {
			w.Wait(w.Receive(us, 0, 1), Wait{Began: 2 * us, Ended: 9 * us, Bytes: 8, Thread: "saver"})
		}),
	})
	must(t, err)
	var text bytes.Buffer
	var file struct{ TraceEvents []event }
	must(t, errors.Join(read.Perfetto(&text), json.Unmarshal(text.Bytes(), &file)))
	ends, named := map[[2]int]float64{}, map[string]event{}
	for _, e := range file.TraceEvents {
		if e.Type == "M" {
			named[e.Args.(map[string]any)["name"].(string)] = e
			continue
		}
		named[e.Name] = e
		if track := [2]int{e.Process, e.Thread}; e.Start < ends[track] {
			t.Errorf("%+v overlaps", e)
		} else {
			ends[track] = e.Start + e.Duration
		}
	}
	from, to, wait := named["send to 1"], named["received"], named["wait: receive from 0"]
	if !from.FlowOut || !to.FlowIn || from.Flow != to.Flow || from.Start != 7 || to.Start != 9 || wait.Duration != 7 || wait.Thread != named["saver"].Thread ||
		named["rank 1 on "+host].Process != wait.Process || named["receive from 2 (never ended)"].Start != 9 {
		t.Errorf("wrote %s", &text)
	}
}

// Perfetto drops an arrow that ends before it starts, as it may seem to by the clocks of two hosts.
func TestAnArrowNeverPointsBack(t *testing.T) {
	const us = time.Microsecond
	read, err := ReadFS(fstest.MapFS{
		FileName(0): encode(t, Header{Ranks: 2}, func(w *Writer) { w.Wait(w.Send(7*us, 1, 1, 8), Wait{Began: 7 * us, Ended: 8 * us}) }),
		FileName(1): encode(t, Header{Rank: 1, Ranks: 2}, func(w *Writer) { w.Wait(w.Receive(0, 0, 1), Wait{Began: us, Ended: 5 * us, Bytes: 8}) }),
	})
	must(t, err)
	var text bytes.Buffer
	var file struct{ TraceEvents []event }
	must(t, errors.Join(read.Perfetto(&text), json.Unmarshal(text.Bytes(), &file)))
	ends := slices.DeleteFunc(file.TraceEvents, func(e event) bool { return e.Flow == "" })
	if len(ends) != 2 || ends[0].Start != 7 || ends[1].Start <= 7 || ends[1].Start > 7.01 {
		t.Errorf("the arrow joins %+v", ends)
	}
}
