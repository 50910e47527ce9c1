package report

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"rtm.example/rtm/internal/sys/tags"
)

// patternName says what messages with these tags are for, as in "border exchange". The analysis
// that finds the patterns knows only their numbers. The name is empty if no tag is rtm's.
func patternName(patternTags []int) string {
	var borders []int
	for axis := range 3 {
		borders = append(borders, tags.Border(axis, -1), tags.Border(axis, +1))
	}
	purposes := []struct {
		name string
		tags []int
	}{
		{"border exchange", borders},
		{"shot queue", []int{tags.ShotRequest, tags.ShotReply, tags.BatchRequest, tags.BatchReply}},
		{"shot status", []int{tags.ShotStatus}},
		{"active regions", []int{tags.ActiveVelocities, tags.ActiveBoxes}},
		{"zones", []int{tags.Zones}},
		{"results of a split shot", []int{tags.Group}},
		{"request for a save", []int{tags.SaveRequest}},
		{"shots to be saved", []int{tags.SaveShotCount}},
		{"saving", []int{tags.Save}},
		{"summing the stack", []int{tags.Tiles}},
		{"start and end of the shots", []int{tags.World, tags.Pass}},
	}
	var names []string
	for _, purpose := range purposes {
		if slices.ContainsFunc(purpose.tags, func(tag int) bool { return slices.Contains(patternTags, tag) }) {
			names = append(names, purpose.name)
		}
	}
	return english.OxfordWordSeries(names, "and")
}
