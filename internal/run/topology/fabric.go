package topology

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"rtm.example/rtm/internal/sys/bounded"
)

// These limit the size of each kind of topology file.
const (
	maxSlurmBytes    = 16 << 20
	maxMeasuredBytes = 256 << 20 // the doctor's report also describes every rank
)

// giveTopology is the advice for a file that cannot be read as a topology.
const giveTopology = "give a Slurm topology.conf or the output of rtm doctor -json"

// A node is a switch or a host that a topology file names.
type node struct {
	name string
	// capacity is zero unless it was measured.
	capacity capacity
	parent   *node
}

// A fabric is the content of a topology file: its hosts, each linked to the switches above it.
type fabric struct {
	file string
	// hosts lists the hosts in the file's order.
	hosts []*node
	// byName finds a host by its name in lower case.
	byName map[string]*node
	// byShortName finds a host such as "n1.site" by "n1". The entry is nil if that is ambiguous.
	byShortName map[string]*node
}

// readFabric reads either kind of topology file. It returns nil if the name is "".
func readFabric(file string) (*fabric, error) {
	if file == "" {
		return nil, nil
	}
	text, err := bounded.ReadFile(file, maxMeasuredBytes)
	if err != nil {
		return nil, fmt.Errorf("compute.topology: %w; %s", err, giveTopology)
	}
	f := &fabric{file: file, byName: map[string]*node{}, byShortName: map[string]*node{}}
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		err = f.readMeasured(text)
	} else {
		err = f.readSlurm(text)
	}
	if err != nil {
		return nil, fmt.Errorf("compute.topology: %s: %w", file, err)
	}
	if len(f.hosts) == 0 {
		return nil, fmt.Errorf("compute.topology: %s names no host; %s", file, giveTopology)
	}
	return f, nil
}

// addHost adds a host, unless it was already listed under an earlier switch.
func (f *fabric) addHost(h *node) {
	name := strings.ToLower(h.name)
	if f.byName[name] != nil {
		return
	}
	f.hosts = append(f.hosts, h)
	f.byName[name] = h
	short, _, hasDomain := strings.Cut(name, ".")
	if !hasDomain {
		return
	}
	if _, taken := f.byShortName[short]; taken {
		f.byShortName[short] = nil
	} else {
		f.byShortName[short] = h
	}
}

// findHost returns the host with that name, or nil. Either the name or the file may lack the domain.
func (f *fabric) findHost(name string) *node {
	name = strings.ToLower(name)
	if h := f.byName[name]; h != nil {
		return h
	}
	if short, _, hasDomain := strings.Cut(name, "."); hasDomain {
		return f.byName[short]
	}
	return f.byShortName[name]
}

// route returns the switches above a rank, outermost first, and then its host.
// If f is nil, they are those that the rank itself reports.
func (f *fabric) route(r Rank) (route []node, err error) {
	if f == nil {
		for name := range strings.FieldsFuncSeq(r.Switch, func(c rune) bool { return c == '.' }) {
			route = append(route, node{name: switchName(name)})
		}
		return append(route, node{name: r.Host}), nil
	}
	h := f.findHost(r.Node)
	if h == nil {
		h = f.findHost(r.Host)
	}
	if h == nil {
		return nil, fmt.Errorf("compute.topology: %s does not list the host %q", f.file, r.Host)
	}
	for ; h != nil; h = h.parent {
		route = append(route, *h)
	}
	slices.Reverse(route)
	return route, nil
}

// switchName returns the name of a switch's node, which differs from that of any host.
func switchName(name string) string { return "switch " + name }
