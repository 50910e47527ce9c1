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

// Differences lists every reason why the shots of a cannot be added to those of b: the settings in
// their fingerprints, their grids, and their components.
func Differences(a, b Manifest) []Difference {
	var list []Difference
	compare := func(name, inA, inB string) {
		if inA == inB {
			return
		}
		list = append(list, Difference{
			Name: name,
			A:    DisplayValue(cmp.Or(inA, "unset")),
			B:    DisplayValue(cmp.Or(inB, "unset")),
		})
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(a.Fingerprint)), maps.Keys(b.Fingerprint))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		compare(name, a.Fingerprint[name], b.Fingerprint[name])
	}
	// Only the coarsest difference of the grids is listed.
	switch {
	case a.Grid.String() != b.Grid.String():
		compare("the image grid", a.Grid.String(), b.Grid.String())
	case a.Grid.Spacing != b.Grid.Spacing:
		compare("the image spacing", fmt.Sprint(a.Grid.Spacing), fmt.Sprint(b.Grid.Spacing))
	case a.Grid != b.Grid:
		compare("the image's place on the map", describeFrame(a.Grid.Frame), describeFrame(b.Grid.Frame))
	}
	compare("the list of components", strings.Join(a.Components, ", "), strings.Join(b.Components, ", "))
	return list
}

// Compatible returns an error unless the stacks may be summed. They must have the same grid,
// components and fingerprint, and must share no shot.
func Compatible(stacks ...*Stack) error {
	// A shot is looked up both by its ID and by its number and traces, because correcting the
	// position of its source changes its ID.
	holder := map[Shot]*Stack{}
	for _, s := range stacks {
		if err := checkSameSettings(stacks[0], s); err != nil {
			return err
		}
		for _, shot := range s.manifest.Shots {
			if other := cmp.Or(holder[shot.idKey()], holder[shot.tracesKey()]); other != nil {
				return fmt.Errorf("shot %d (%s) is in both %s and %s, and would be counted twice: "+
					"leave one of them out", shot.Number, shot.ID, other.dir, s.dir)
			}
		}
		for _, shot := range s.manifest.Shots {
			holder[shot.idKey()] = s
			holder[shot.tracesKey()] = s
		}
	}
	return nil
}

func (s Shot) idKey() Shot     { return Shot{ID: s.ID} }
func (s Shot) tracesKey() Shot { return Shot{Number: s.Number, Digest: s.Digest} }

func checkSameSettings(a, b *Stack) error {
	var reasons []string
	for _, d := range Differences(a.manifest, b.manifest) {
		reasons = append(reasons, fmt.Sprintf("%s is %s in %s but %s in %s", d.Name, d.A, a.dir, d.B, b.dir))
	}
	if len(reasons) == 0 {
		return nil
	}
	return fmt.Errorf("%s. Only stacks migrated with the same settings can be summed",
		strings.Join(reasons, "; "))
}

// describeFrame says where a grid lies on the map.
func describeFrame(f grid.Frame) string {
	return fmt.Sprintf("the origin (%.12g, %.12g) at depth %.12g "+
		"with x along (%g, %g) and y along (%g, %g)",
		f.Origin[grid.X], f.Origin[grid.Y], f.Origin[grid.Z], f.X[0], f.X[1], f.Y[0], f.Y[1])
}
