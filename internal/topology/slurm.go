package topology

import (
	"errors"
	"fmt"
	"strings"
)

// A slurmSwitch is one line of topology.conf.
type slurmSwitch struct {
	name            string
	hosts, switches []string
}

// readSlurm reads a topology.conf of switches or blocks. Where a fat tree
// gives a host or switch several parents, the first one stands for all.
func (f *fabric) readSlurm(text string) error {
	var lines []slurmSwitch
	switches := map[string]*node{}
	pending := ""
	for i, line := range strings.Split(text+"\n", "\n") {
		line, _, _ = strings.Cut(line, "#")
		line, continued := strings.CutSuffix(pending+strings.TrimRight(line, " \t\r"), `\`)
		if pending = ""; continued {
			pending = line
			continue
		}
		s, err := parseSwitch(line)
		if err == nil && switches[s.name] != nil {
			err = fmt.Errorf("the switch %q is defined twice; join its lines", s.name)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
		if s.name != "" {
			lines, switches[s.name] = append(lines, s), &node{name: switchName(s.name)}
		}
	}
	for _, s := range lines {
		for _, name := range s.hosts {
			f.add(&node{name: name, parent: switches[s.name]})
		}
		if err := s.adopt(switches); err != nil {
			return err
		}
	}
	return nil
}

// adopt makes s the parent of those of its switches that have none.
func (s slurmSwitch) adopt(switches map[string]*node) error {
	for _, name := range s.switches {
		below := switches[name]
		if below == nil {
			return fmt.Errorf("the switch %q lists the switch %q, which has no SwitchName line; add one", s.name, name)
		}
		for above := switches[s.name]; above != nil; above = above.parent {
			if above == below {
				return fmt.Errorf("the switch %q is below itself; list only a switch's children in Switches", name)
			}
		}
		if below.parent == nil {
			below.parent = switches[s.name]
		}
	}
	return nil
}

// parseSwitch parses one line. The name is "" if it defines nothing.
func parseSwitch(line string) (s slurmSwitch, err error) {
	for field := range strings.FieldsSeq(line) {
		key, value, _ := strings.Cut(field, "=")
		value = strings.Trim(value, `"`)
		switch strings.ToLower(key) {
		case "switchname", "blockname":
			s.name = value
		case "nodes":
			s.hosts, err = Hostlist(value)
		case "switches":
			s.switches, err = Hostlist(value)
		case "linkspeed", "blocksizes": // the first has no unit, and the second only guides the scheduler
		default:
			err = fmt.Errorf("%.40q is not SwitchName=, Nodes= or Switches=; give a Slurm topology.conf or the output of rtm doctor -json", field)
		}
		if err != nil {
			return s, err
		}
	}
	if s.name == "" && len(s.hosts)+len(s.switches) > 0 {
		return s, errors.New("it has no SwitchName=; add one")
	}
	return s, nil
}
