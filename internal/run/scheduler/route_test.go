package scheduler

import (
	"fmt"
	"testing"
)

func TestTileLeavesEachHostAndSwitchOnce(t *testing.T) {
	const size = 600
	var hosts, switches []string
	for r := range size { // listed alternately, 12 ranks on a host and 10 hosts on a switch
		hosts, switches = append(hosts, fmt.Sprint(r%50)), append(switches, fmt.Sprint(r%5))
	}
	plan := planRoutes(hosts, switches)
	routes := plan.hops
	roots := map[int]bool{}
	for tile := range 200 {
		holders := map[int]bool{}
		for r := range size {
			holders[r] = true
		}
		offHost, offSwitch := 0, 0
		for level := range routes[0] {
			next := map[int]bool{}
			for r := range holders {
				h := routes[r][level]
				to := h.To[slot(keyOf(tile), h.Width)-h.First]
				next[to] = true
				if switches[to] != switches[r] {
					offSwitch++
				} else if hosts[to] != hosts[r] {
					offHost++
				}
				if len(h.To) > fanIn+1 || len(h.From) > 2*fanIn {
					t.Fatalf("rank %d sends to %d ranks and receives from %d", r, len(h.To), len(h.From))
				}
			}
			holders = next
		}
		root := plan.owner(tile)
		// A switch's ten hosts meet in two nodes of five, and a tile may leave each node too.
		roots[root] = true
		if len(holders) != 1 || !holders[root] || offSwitch != 4 || offHost > 5*(10+2)+1 {
			t.Fatalf("tile %d ends on %v, not %d, or crosses %d uplinks and %d host links", tile, holders, root, offSwitch, offHost)
		}
	}
	if len(roots) < 150 {
		t.Errorf("200 tiles have only %d roots", len(roots))
	}
}
