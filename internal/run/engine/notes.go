package engine

import (
	"fmt"
	"maps"
	"slices"

	"rtm.example/rtm/internal/image/stack"
)

// notes returns the number of shots, and the settings for the image's text header.
// Short settings share a line, since a SEG-Y header has only 38 of 76 characters.
func (s *session) notes(stacks []*stack.Stack) (shots int, lines []string) {
	const width = 76
	for _, one := range stacks {
		shots += len(one.Manifest().Shots)
	}
	settings := maps.Clone(stacks[0].Manifest().Fingerprint)
	settings["imaging.illumination"], settings["imaging.laplacian"] = fmt.Sprint(s.config.Imaging.Illumination), fmt.Sprint(s.config.Imaging.WithLaplacian())
	lines = []string{"Reverse time migration of " + count(shots, "shot")}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		setting, last := key+" = "+settings[key], &lines[len(lines)-1]
		if len(lines) > 1 && len(*last)+2+len(setting) <= width {
			*last += "; " + setting
		} else {
			lines = append(lines, setting)
		}
	}
	return shots, lines
}
