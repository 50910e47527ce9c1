package topology

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"rtm.example/rtm/internal/sys/bounded"
)

// A slurmSwitch is one line of topology.conf.
type slurmSwitch struct {
	name            string
	hosts, switches []string
}

// maxLevels bounds the switches above a host. Real networks have up to four.
const maxLevels = 32

// readSlurm reads a topology.conf of switches or blocks. Where a fat tree
// gives a host or switch several parents, the first one stands for all.
func (f *fabric) readSlurm(text []byte) error {
	if err := bounded.CheckSize("it", int64(len(text)), maxSlurmBytes); err != nil {
		return fmt.Errorf("%w; %s", err, giveTopology)
	}
	lines, switches, err := parseSlurm(string(text))
	if err != nil {
		return err
	}
	for _, s := range lines {
		for _, name := range s.hosts {
			f.addHost(&node{name: name, parent: switches[s.name]})
		}
		if err := s.linkChildren(switches); err != nil {
			return err
		}
	}
	// The depth is checked again, since a switch may have got more ancestors after its own line.
	for _, s := range lines {
		if _, err := s.ancestry(switches); err != nil {
			return err
		}
	}
	return nil
}

// parseSlurm returns the lines that define switches, and a node for each switch by its name.
func parseSlurm(text string) (lines []slurmSwitch, switches map[string]*node, err error) {
	switches = map[string]*node{}
	names := 0
	for number, line := range joinedLines(text) {
		s, err := parseSwitch(line)
		if err != nil {
			return nil, nil, fmt.Errorf("line %d: %w", number, err)
		}
		if s.name == "" {
			continue
		}
		if switches[s.name] != nil {
			return nil, nil, fmt.Errorf("line %d: the switch %.80q is defined twice; join its lines",
				number, s.name)
		}
		names += len(s.hosts) + len(s.switches)
		if names > maxNames {
			return nil, nil, fmt.Errorf("up to line %d, %w", number, errManyNames)
		}
		lines = append(lines, s)
		switches[s.name] = &node{name: switchName(s.name)}
	}
	return lines, switches, nil
}

// joinedLines yields the lines of a topology.conf with their numbers. It leaves out comments,
// and joins a line that ends in a backslash to the next.
func joinedLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var joined strings.Builder
		number := 0
		for line := range strings.SplitSeq(text+"\n", "\n") {
			number++
			line, _, _ = strings.Cut(line, "#")
			line, continued := strings.CutSuffix(strings.TrimRight(line, " \t\r"), `\`)
			joined.WriteString(line)
			if continued {
				continue
			}
			if !yield(number, joined.String()) {
				return
			}
			joined.Reset()
		}
	}
}

// ancestry returns the node of s and those above it.
func (s slurmSwitch) ancestry(switches map[string]*node) ([]*node, error) {
	var nodes []*node
	for above := switches[s.name]; above != nil; above = above.parent {
		if len(nodes) == maxLevels {
			return nil, fmt.Errorf("the switch %.80q is over %d levels deep; "+
				"list only a switch's children in Switches", s.name, maxLevels)
		}
		nodes = append(nodes, above)
	}
	return nodes, nil
}

// linkChildren makes s the parent of the switches that it lists, unless they already have one.
func (s slurmSwitch) linkChildren(switches map[string]*node) error {
	ancestry, err := s.ancestry(switches)
	if err != nil {
		return err
	}
	for _, name := range s.switches {
		below := switches[name]
		if below == nil {
			return fmt.Errorf("the switch %.80q lists the switch %q, which has no SwitchName line; add one",
				s.name, name)
		}
		if slices.Contains(ancestry, below) {
			return fmt.Errorf("the switch %q is below itself; list only a switch's children in Switches", name)
		}
		if below.parent == nil {
			below.parent = switches[s.name]
		}
	}
	return nil
}

// parseSwitch parses one line. The name is "" if it defines nothing.
func parseSwitch(line string) (s slurmSwitch, err error) {
	var hosts, switches string
	for field := range strings.FieldsSeq(line) {
		key, value, _ := strings.Cut(field, "=")
		value = strings.Trim(value, `"`)
		switch strings.ToLower(key) {
		case "switchname", "blockname":
			s.name = value
		case "nodes":
			hosts = value
		case "switches":
			switches = value
		case "linkspeed", "blocksizes":
			// These are ignored. The first has no unit, and the second only guides Slurm itself.
		default:
			return s, fmt.Errorf("%.40q is not SwitchName=, Nodes= or Switches=; %s", field, giveTopology)
		}
	}
	s.hosts, err = Hostlist(hosts)
	if err != nil {
		return s, err
	}
	s.switches, err = Hostlist(switches)
	if err != nil {
		return s, err
	}
	if s.name == "" && len(s.hosts)+len(s.switches) > 0 {
		return s, errors.New("it has no SwitchName=; add one")
	}
	return s, nil
}
