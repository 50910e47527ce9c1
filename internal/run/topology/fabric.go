package topology

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"rtm.example/rtm/internal/sys/bounded"
)

// The most bytes of each kind of topology file.
const (
	largestSlurm    = 16 << 20
	largestMeasured = 256 << 20 // the doctor's report also describes every rank
)

const giveTopology = "give a Slurm topology.conf or the output of rtm doctor -json"

// A node is a switch or a host that a file names. Its part is zero unless it was measured.
type node struct {
	name   string
	part   part
	parent *node
}

// A fabric is the hosts of a topology file, in its order, under their switches.
type fabric struct {
	file   string
	hosts  []*node
	byName map[string]*node // in lower case
	short  map[string]*node // by the first label of a full name; nil if several hosts have it
}

// readFabric reads either kind of topology file. There is no fabric if the name is "".
func readFabric(file string) (*fabric, error) {
	if file == "" {
		return nil, nil
	}
	text, err := bounded.ReadFile(file, largestMeasured)
	if err != nil {
		return nil, fmt.Errorf("compute.topology: %w; %s", err, giveTopology)
	}
	f := &fabric{file: file, byName: map[string]*node{}, short: map[string]*node{}}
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

// add adds a host, unless an earlier switch has it.
func (f *fabric) add(h *node) {
	name := strings.ToLower(h.name)
	if f.byName[name] != nil {
		return
	}
	f.hosts, f.byName[name] = append(f.hosts, h), h
	if short, _, full := strings.Cut(name, "."); full {
		if _, taken := f.short[short]; taken {
			h = nil
		}
		f.short[short] = h
	}
}

// find returns the host with that name, where either may lack the other's domain.
func (f *fabric) find(name string) *node {
	name = strings.ToLower(name)
	if h := f.byName[name]; h != nil {
		return h
	}
	if short, _, full := strings.Cut(name, "."); full {
		return f.byName[short]
	}
	return f.short[name]
}

// route returns the switches above a rank, outermost first, and then its host.
// A nil fabric takes the rank's word for them.
func (f *fabric) route(r Rank) (route []node, err error) {
	if f == nil {
		for name := range strings.FieldsFuncSeq(r.Switch, func(c rune) bool { return c == '.' }) {
			route = append(route, node{name: switchName(name)})
		}
		return append(route, node{name: r.Host}), nil
	}
	h := f.find(r.Node)
	if h == nil {
		h = f.find(r.Host)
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

// switchName keeps a switch apart from a host of the same name.
func switchName(name string) string { return "switch " + name }
