package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"strings"
	"testing"
	"time"

	"rtm.example/rtm/comm/mpi"
	"rtm.example/rtm/internal/testutil/cluster"
)

// TestMain makes the test binary a doctor when its arguments are "examine" and a timeout.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "examine" {
		os.Exit(m.Run())
	}
	timeout, _ := time.ParseDuration(os.Args[2])
	world, err := mpi.Open()
	if err != nil {
		log.Fatal(err)
	}
	r, err := Examine(context.Background(), world, world.Library(), Options{Timeout: timeout})
	if r != nil {
		err = json.NewEncoder(os.Stdout).Encode(r)
		if r.MustAbort {
			world.Abort(nil)
		}
	}
	if err := errors.Join(err, world.Close()); err != nil {
		log.Fatal(err)
	}
}

// examineCluster runs the doctor with the hosts listed alternately.
func examineCluster(t *testing.T, c *cluster.Cluster, timeout string) (r *Report, stderr string, err error) {
	self, _ := os.Executable()
	var messages strings.Builder
	cmd := c.Command([]string{"n1", "n3", "n2", "n4"}, 4, self, "examine", timeout)
	cmd.Stderr = &messages
	out, err := cmd.Output()
	if bad := json.NewDecoder(strings.NewReader(string(out))).Decode(&r); bad != nil {
		t.Fatalf("no report: %v, %v\n%s%s", err, bad, out, &messages)
	}
	return r, messages.String(), err
}

func TestRealLeavesAreInferred(t *testing.T) {
	c := cluster.New(t)
	c.SetUplinkRate(20)
	r, stderr, err := examineCluster(t, c, "60s")
	wantText(t, r, "MPI: Open MPI", "leaf 1: n1, n2\n", "leaf 2: n3, n4\n")
	if err != nil || r.Leaves[0].Uplink.Bandwidth > 2*20e6/8 || c.UplinkBytes() < 4*firstTransfer {
		t.Errorf("error %v, an uplink of %+v that carried %d bytes\n%s", err, r.Leaves[0].Uplink, c.UplinkBytes(), stderr)
	}
}

func TestARealCutUplinkNamesTheHostsBeyondIt(t *testing.T) {
	c := cluster.New(t)
	c.CutUplink()
	r, stderr, err := examineCluster(t, c, "8s")
	wantText(t, r, "Ranks 1, 3 never answered", "leaf 1: n1, n2\n")
	if err == nil || !strings.Contains(stderr, "host n3 (rank 1) cannot reach") || !strings.Contains(stderr, "host n4 (rank 3) cannot reach") {
		t.Errorf("the job ended with %v, and wrote:\n%s", err, stderr)
	}
}
