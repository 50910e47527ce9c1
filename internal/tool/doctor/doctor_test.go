package doctor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/comm/mpi"
	"rtm.example/rtm/internal/run/topology"
	"rtm.example/rtm/internal/sys/tags"
)

// A wire gives the time that a message takes, and false if it is lost.
type wire func(from, to, tag, bytes int) (time.Duration, bool)

type wired struct {
	comm.Comm
	wire wire
}

type lostSend struct{}

func (lostSend) Wait(context.Context) (comm.Message, error) { return comm.Message{}, nil }

func (w wired) Send(to, tag int, b []byte) comm.Request {
	from, _ := w.Place()
	took, arrives := w.wire(from, to, tag, len(b))
	if !arrives {
		return lostSend{}
	}
	time.Sleep(took)
	return w.Comm.Send(to, tag, b)
}

// twoLeaves has even ranks under one switch and odd ones under another, with 10 and 1 MB/s.
func twoLeaves(from, to, _, bytes int) (time.Duration, bool) {
	if from%2 == to%2 {
		return 10*time.Microsecond + time.Duration(bytes)*100, true
	}
	return 30*time.Microsecond + time.Duration(bytes)*1000, true
}

func onHosts(n int) (infos []rankInfo) {
	for h := range n {
		infos = append(infos, rankInfo{Where: topology.Rank{Host: fmt.Sprint("n", h), Cores: []int{0, 1}}, Online: 2})
	}
	return infos
}

// simulate examines the ranks on a virtual clock, and returns the report and what the ranks wrote.
func simulate(t *testing.T, infos []rankInfo, family string, w wire) (report *Report, stderr string) {
	synctest.Test(t, func(t *testing.T) {
		var ranks sync.WaitGroup
		lines, errs := make([]bytes.Buffer, len(infos)), make([]error, len(infos))
		for rank, c := range comm.Local(len(infos)) {
			ranks.Go(func() {
				var r *Report
				r, errs[rank] = examine(t.Context(), wired{c, w}, mpi.Library{Family: family}, Options{Stderr: &lines[rank]}, infos[rank])
				if r != nil {
					report = r
					if r.MustAbort {
						c.Abort(errors.New("aborted"))
					}
				}
			})
		}
		ranks.Wait()
		time.Sleep(time.Minute) // for messages still on the wire
		for rank, err := range errs {
			stderr += lines[rank].String()
			if (err != nil) != (rank > 0 && report.MustAbort) {
				t.Errorf("rank %d returned %v, with MustAbort %v", rank, err, report.MustAbort)
			}
		}
	})
	return report, stderr
}

func wantText(t *testing.T, r *Report, phrases ...string) {
	t.Helper()
	var text strings.Builder
	if err := r.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	for _, phrase := range phrases {
		if !strings.Contains(text.String(), phrase) {
			t.Errorf("no %q in:\n%s", phrase, &text)
		}
	}
}

func TestTheReportMeasuresTheNetworkAndServesAsATopology(t *testing.T) {
	infos := onHosts(4)
	r, stderr := simulate(t, infos, "MPICH", twoLeaves)
	wantText(t, r, "leaf 1: n0, n2\n    within: 79.9 Mbit/s, 10.1 µs\n    uplink: 7.9 Mbit/s, 31.0 µs", "leaf 2: n1, n3", "No problems", "UCX_NET_DEVICES")
	text, _ := json.Marshal(r)
	file := filepath.Join(t.TempDir(), "doctor.json")
	if err := os.WriteFile(file, text, 0o600); err != nil || stderr != "" || r.MustAbort {
		t.Fatal(err, stderr, r.MustAbort)
	}
	net, err := topology.New([]topology.Rank{infos[0].Where, infos[1].Where, infos[2].Where}, file)
	if err != nil {
		t.Fatal(err)
	}
	near, far := net.Link(0, 2), net.Link(0, 1)
	if got := fmt.Sprintf("%s %.2g, %s %.2g", near.Kind, near.Bandwidth, far.Kind, far.Bandwidth); got != "leaf switch 1e+07, uplink 1e+06" {
		t.Errorf("the links are %s", got)
	}
}

// losing is twoLeaves, less the messages that lost picks.
func losing(lost func(from, to, tag int) bool) wire {
	return func(from, to, tag, bytes int) (time.Duration, bool) {
		took, _ := twoLeaves(from, to, tag, bytes)
		return took, !lost(from, to, tag)
	}
}

func TestHostsCutOffFromTheStartAreNamed(t *testing.T) {
	infos := onHosts(4)
	infos[0].SrunHosts = "n[0-3]"
	r, stderr := simulate(t, infos, "Open MPI", losing(func(from, to, _ int) bool { return from%2 != to%2 }))
	wantText(t, r, "cannot reach the hosts n1, n3.", "Ranks 1, 3 never answered", "leaf 1: n0, n2")
	if !r.MustAbort || strings.Count(stderr, "\n") != 2 || !strings.Contains(stderr, "host n1 (rank 1)") || !strings.Contains(stderr, "host n3 (rank 3)") {
		t.Errorf("MustAbort is %v, and the ranks wrote %q", r.MustAbort, stderr)
	}
}

func TestAHostThatFallsSilentIsNamedAndItsPartnerIsNot(t *testing.T) {
	r, _ := simulate(t, onHosts(5), "Open MPI", losing(func(from, _, tag int) bool { return from == 2 && tag != tags.DoctorHello }))
	wantText(t, r, "cannot reach the hosts n2.")
	if !r.MustAbort || len(r.Problems) != 1 {
		t.Errorf("MustAbort is %v, with the problems %q", r.MustAbort, r.Problems)
	}
}

func TestABrokenRouteAndASlowHostAreNamed(t *testing.T) {
	r, _ := simulate(t, onHosts(3), "Open MPI", losing(func(from, to, _ int) bool { return from*to == 2 }))
	wantText(t, r, "cannot reach each other: n1 and n2.", "n1 is slow: 7.9 Mbit/s at best, where most hosts reach 79.9 Mbit/s")
	if !r.MustAbort || len(r.Unreachable) > 0 {
		t.Errorf("MustAbort is %v, and %v are unreachable", r.MustAbort, r.Unreachable)
	}
}

func TestIdleCoresGetTheirLaunchersRemedy(t *testing.T) {
	for _, c := range [][3]string{{"Open MPI", "", " --bind-to none"}, {"MPICH", "", " -bind-to none"}, {"Intel MPI", "", "I_MPI_PIN=0"}, {"MPICH", "a", "--cpus-per-task"}} {
		var infos []rankInfo
		for rank, cores := range [][]int{{0, 1, 2}, {4}, {4}} {
			gpu := Device{API: "cuda", Name: "card", GPU: true, UUID: fmt.Sprint(rank / 2), Memory: 80 << 30}
			infos = append(infos, rankInfo{Where: topology.Rank{Host: "a", Cores: cores}, Online: 8, SrunHosts: c[1], Devices: []Device{gpu}})
		}
		r, _ := simulate(t, infos, c[0], twoLeaves)
		wantText(t, r, c[2], "8 cores, 4 idle", "ranks: 3, bound to cores [0-2], [4]", "cuda: card, 80 GiB", "one rank for each GPU", "no CUDA support")
	}
}

func TestAloneItDescribesThisMachine(t *testing.T) {
	r, err := Examine(t.Context(), comm.Local(1)[0], mpi.Library{}, Options{})
	if err != nil || r.MustAbort {
		t.Fatal(r, err)
	}
	name, _ := os.Hostname()
	wantText(t, r, "MPI: none", name+"\n", "under mpirun or srun")
	if h := r.Hosts[0]; len(h.Devices)+len(h.NoDevices) < 2 {
		t.Errorf("CUDA or OpenCL gave neither a device nor a reason: %+v", h)
	}
}
