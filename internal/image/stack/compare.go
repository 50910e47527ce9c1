package stack

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
)

// A Difference is a setting on which two manifests disagree, with its value in each.
type Difference struct{ Name, A, B string }

// DisplayValue returns a value of a fingerprint as a message shows it. A fingerprint stores a trace
// header field of the standard size as "byte 9, size 0", which is shown as "byte 9".
func DisplayValue(value string) string {
	if !strings.HasPrefix(value, "byte ") {
		return value
	}
	return strings.Replace(value, ", size 0", "", 1)
}

// Differences lists all that forbids adding the shots of a to those of b.
func Differences(a, b Manifest) (list []Difference) {
	note := func(name, inA, inB string) {
		if inA != inB {
			list = append(list, Difference{name, DisplayValue(cmp.Or(inA, "unset")), DisplayValue(cmp.Or(inB, "unset"))})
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
		note("the image's place on the map", describeFrame(a.Grid.Frame), describeFrame(b.Grid.Frame))
	}
	note("the list of components", strings.Join(a.Components, ", "), strings.Join(b.Components, ", "))
	return list
}

// Compatible returns an error unless the stacks may be summed: they must have
// the same grid, components and fingerprint, and share no shot. A shot is known
// by its ID, and also by its number and traces, since a corrected source position changes the ID.
func Compatible(stacks ...*Stack) error {
	holder := map[Shot]*Stack{}
	for _, s := range stacks {
		var reasons []string
		for _, d := range Differences(stacks[0].manifest, s.manifest) {
			reasons = append(reasons, fmt.Sprintf("%s is %s in %s but %s in %s", d.Name, d.A, stacks[0].dir, d.B, s.dir))
		}
		if reasons != nil {
			return fmt.Errorf("%s. Only stacks migrated with the same settings can be summed", strings.Join(reasons, "; "))
		}
		for _, shot := range s.manifest.Shots {
			if other := cmp.Or(holder[shot.byID()], holder[shot.byTraces()]); other != nil {
				return fmt.Errorf("shot %d (%s) is in both %s and %s, and would be counted twice: leave one of them out",
					shot.Number, shot.ID, other.dir, s.dir)
			}
		}
		for _, shot := range s.manifest.Shots {
			holder[shot.byID()], holder[shot.byTraces()] = s, s
		}
	}
	return nil
}

func (s Shot) byID() Shot     { return Shot{ID: s.ID} }
func (s Shot) byTraces() Shot { return Shot{Number: s.Number, Digest: s.Digest} }

// describeFrame says where a grid lies on the map.
func describeFrame(f grid.Frame) string {
	return fmt.Sprintf("the origin (%.12g, %.12g) at depth %.12g with x along (%g, %g) and y along (%g, %g)",
		f.Origin[grid.X], f.Origin[grid.Y], f.Origin[grid.Z], f.X[0], f.X[1], f.Y[0], f.Y[1])
}
