package findings

import (
	"fmt"
	"slices"

	"rtm.example/rtm/rtm/result"
)

// lateSenders adds the trace's evidence to the finding that names a late rank, and else names the costliest one.
// A trace also holds waits that cost nothing, such as those of a save behind the shots, so it is believed only as far as the counters agree.
func (u *run) lateSenders(delays []result.Delay) {
	told := map[int]bool{}
	for _, d := range delays {
		if d.Kind != "late sender" || d.Origin < 0 || d.Origin >= len(u.ranks) || len(d.Ranks) == 0 {
			continue
		}
		losses := make([]float64, len(u.groups))
		loss := min(d.Seconds/float64(len(d.Ranks)), u.lateness(d.Origin))
		if losses[u.ranks[d.Origin].Group] = loss; loss < leastSeconds {
			continue
		}
		evidence := fmt.Sprintf("follows %s of %s back to", plural(d.Count, "wait"), plural(len(d.Ranks), "rank"))
		i := slices.IndexFunc(u.found, func(f result.Finding) bool { return slices.Contains(f.Ranks, d.Origin) })
		switch {
		case i >= 0 && !told[i]:
			u.found[i].Text += fmt.Sprintf(". The trace %s rank %d", evidence, d.Origin)
			told[i] = true
		case i < 0 && !slices.ContainsFunc(u.found, func(f result.Finding) bool { return f.Kind == "late-sender" }):
			text := fmt.Sprintf("%s sends late: the trace %s it", u.who(d.Origin), evidence)
			if d.Phase != "" {
				text += fmt.Sprintf(", mostly in its %s phase", d.Phase)
			}
			told[len(u.found)] = u.note(faultShare, result.Finding{
				Kind: "late-sender", Text: text, Ranks: []int{d.Origin}, Seconds: u.cost(losses),
				Cure: "It computes no slower than the rest, so look for what pauses it: other programs on its cores, or a slow disk.",
			})
		}
	}
}

// lateness returns how much longer some neighbour waited for a rank than the rank did for it.
func (u *run) lateness(rank int) (late float64) {
	for _, n := range u.ranks[rank].Neighbours {
		late = max(late, float64(u.toward(n.Rank, rank).Wait-u.toward(rank, n.Rank).Wait))
	}
	return late
}
