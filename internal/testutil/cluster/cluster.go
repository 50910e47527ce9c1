// Package cluster builds a small cluster for tests out of network namespaces.
//
// Each host has a port, eth0, on one of two leaf switches, which a rate-limited
// uplink joins; MPI's messages use only that. As on a real cluster, the launcher
// has a network of its own, eth1, so it can start and end a job while the uplink is cut.
// Nothing is added to the machine's own namespace.
package cluster

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"rtm.example/rtm/internal/testutil/need"
)

// A Cluster lasts until its test ends.
type Cluster struct {
	Leaves   [2][]string // the hosts under each switch
	Topology string      // the path of a Slurm topology.conf that says so

	t           testing.TB
	dir, prefix string
}

const switches = "switches" // the namespace that holds the bridges

// New returns the hosts n1 and n2 under one switch and n3 and n4 under another, with an
// uplink of 100 Mbit/s. It skips the test unless RTM_TEST_LONG=1.
func New(t testing.TB) *Cluster { return build(t, [2][]string{{"n1", "n2"}, {"n3", "n4"}}, 100) }

// Pair is like New, with only the hosts n1 and n2, joined by an uplink of 400 Mbit/s.
func Pair(t testing.TB) *Cluster { return build(t, [2][]string{{"n1"}, {"n2"}}, 400) }

func build(t testing.TB, leaves [2][]string, megabits int) *Cluster {
	if !need.Long() {
		t.Skip("set RTM_TEST_LONG=1 to run tests across several hosts")
	}
	need.Have(t, os.Geteuid() == 0 && installed("ip") && installed("tc"), "root, and ip and tc from iproute2")
	need.Have(t, exec.Command("unshare", "--net", "--mount", "--uts", "true").Run() == nil, "leave to make namespaces, as in a privileged container")
	c := &Cluster{Leaves: leaves, t: t, dir: t.TempDir(), prefix: "rtm-" + rand.Text()[:8] + "-"}
	c.addNamespace(switches)
	for _, bridge := range []string{"leaf0", "leaf1", "control"} {
		c.ip(switches, "link add %s up type bridge", bridge)
	}
	c.ip(switches, "link add up0 type veth peer name up1")
	names, conf := "127.0.0.1 localhost\n", "SwitchName=spine Switches=leaf[0-1]\n"
	for leaf, hosts := range leaves {
		c.ip(switches, "link set up%d master leaf%d up", leaf, leaf)
		conf += fmt.Sprintf("SwitchName=leaf%d Nodes=%s\n", leaf, strings.Join(hosts, ","))
		for _, h := range hosts {
			number := slices.Index(slices.Concat(leaves[:]...), h) + 1
			c.addNamespace(h)
			c.plug(h, 0, fmt.Sprint("leaf", leaf), number)
			c.plug(h, 1, "control", number)
			names += fmt.Sprintf("10.77.1.%d %s\n", number, h)
		}
	}
	c.SetUplinkRate(megabits)
	c.Topology = c.write("topology.conf", conf)
	c.writeScripts(c.write("hosts", names))
	return c
}

// addNamespace makes a namespace, and removes it, with whatever still runs in it, when the test ends.
func (c *Cluster) addNamespace(name string) {
	c.run("ip netns add %s", c.prefix+name)
	c.t.Cleanup(func() {
		for field := range strings.FieldsSeq(c.run("ip netns pids %s", c.prefix+name)) {
			if pid, err := strconv.Atoi(field); err == nil {
				_ = syscall.Kill(pid, syscall.SIGKILL) // it may have just ended
			}
		}
		c.run("ip netns delete %s", c.prefix+name)
	})
	c.ip(name, "link set lo up")
}

// plug joins a host's port to a bridge, with the address 10.77.port.number.
func (c *Cluster) plug(host string, port int, bridge string, number int) {
	c.ip(switches, "link add %s-%d up master %s type veth peer name eth%d netns %s", host, port, bridge, port, c.prefix+host)
	c.ip(host, "address add 10.77.%d.%d/24 dev eth%d", port, number, port)
	c.ip(host, "link set eth%d up", port)
	c.ip(host, "route replace 10.77.%d.0/24 dev eth%d congctl cubic", port, port) // Linux's default, whatever this machine's is
}

// SetUplinkRate limits the uplink to that many megabits per second each way. Its queue is
// short, like a switch's: behind a long one, each direction's acknowledgements starve the other.
func (c *Cluster) SetUplinkRate(megabits int) {
	for end := range 2 {
		c.run("tc -n %s qdisc replace dev up%d root tbf rate %dmbit burst 256kb latency 3ms", c.prefix+switches, end, megabits)
	}
}

// CutUplink parts the two switches for good.
func (c *Cluster) CutUplink() { c.ip(switches, "link set up0 down") }

// UplinkBytes returns the bytes that have crossed the uplink so far, both ways together.
func (c *Cluster) UplinkBytes() int {
	var links []struct {
		Stats64 struct{ RX, TX struct{ Bytes int } }
	}
	if err := json.Unmarshal([]byte(c.ip(switches, "-json -stats link show up0")), &links); err != nil || len(links) != 1 {
		c.t.Fatalf("reading the uplink's counters: %d links, error %v", len(links), err)
	}
	return links[0].Stats64.RX.Bytes + links[0].Stats64.TX.Bytes
}

func (c *Cluster) ip(namespace, format string, args ...any) string {
	c.t.Helper()
	return c.run("ip -n "+c.prefix+namespace+" "+format, args...)
}

// run runs a command whose words hold no spaces, and returns its output.
func (c *Cluster) run(format string, args ...any) string {
	c.t.Helper()
	words := strings.Fields(fmt.Sprintf(format, args...))
	out, err := exec.Command(words[0], words[1:]...).CombinedOutput()
	if err != nil {
		c.t.Fatalf("%s: %v: %s", strings.Join(words, " "), err, out)
	}
	return string(out)
}

func (c *Cluster) write(name, text string) string {
	path := filepath.Join(c.dir, name)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		c.t.Fatal(err)
	}
	return path
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
