package stack

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Difference is a setting on which two manifests disagree, with its value in each.
type Difference struct{ Name, A, B string }

// Differences lists all that forbids adding the shots of a to those of b.
func Differences(a, b Manifest) (list []Difference) {
	note := func(name, inA, inB string) {
		if inA != inB {
			list = append(list, Difference{name, cmp.Or(inA, "unset"), cmp.Or(inB, "unset")})
		}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(a.Fingerprint)), maps.Keys(b.Fingerprint))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		note(name, a.Fingerprint[name], b.Fingerprint[name])
	}
	switch {
	case a.Grid.String() != b.Grid.String():
		note("the image grid", a.Grid.String(), b.Grid.String())
	case a.Grid.Spacing != b.Grid.Spacing:
		note("the image spacing", fmt.Sprint(a.Grid.Spacing), fmt.Sprint(b.Grid.Spacing))
	case a.Grid != b.Grid:
		note("the image's place on the map", fmt.Sprintf("%+v", a.Grid.Frame), fmt.Sprintf("%+v", b.Grid.Frame))
	}
	note("the list of components", strings.Join(a.Components, ", "), strings.Join(b.Components, ", "))
	return list
}

// Compatible returns an error unless the stacks may be summed: they must have
// the same grid, components and fingerprint, and share no shot.
func Compatible(stacks ...*Stack) error {
	holder := map[string]*Stack{}
	for _, s := range stacks {
		var reasons []string
		for _, d := range Differences(stacks[0].manifest, s.manifest) {
			reasons = append(reasons, fmt.Sprintf("%s is %s in %s but %s in %s", d.Name, d.A, stacks[0].dir, d.B, s.dir))
		}
		if reasons != nil {
			return fmt.Errorf("%s. Only stacks migrated with the same settings can be summed", strings.Join(reasons, "; "))
		}
		for _, shot := range s.manifest.Shots {
			if other := holder[shot.ID]; other != nil {
				return fmt.Errorf("shot %d (%s) is in both %s and %s, and would be counted twice: leave one of them out",
					shot.Number, shot.ID, other.dir, s.dir)
			}
			holder[shot.ID] = s
		}
	}
	return nil
}
