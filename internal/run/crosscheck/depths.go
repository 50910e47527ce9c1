package crosscheck

import (
	"context"
	"errors"
	"fmt"

	"rtm.example/rtm/internal/data/survey"
)

// sourceDepthFromHeaders reports whether no key gives the depth of the sources.
func (in Inputs) sourceDepthFromHeaders() bool {
	return in.Config.Data.SourceDepth == nil && in.Config.Data.HoleDepth == nil
}

const confirmHoles = "If the sources really lie that far below that elevation, give their depth in data.hole_depth"

func sourceDepthTwice(_ context.Context, in Inputs) error {
	if !in.sourceDepthFromHeaders() || !in.Headers.Sources.RepeatsDepth() {
		return nil
	}
	return errors.New("data.files: the source depth (bytes 49-52) is also in the surface elevation at the source " +
		`(bytes 45-48), so it would be counted twice; set data.headers.source_elevation = "none", ` +
		"or give the tow depth in data.source_depth. " + confirmHoles)
}

func receiverDepthTwice(_ context.Context, in Inputs) error {
	if in.Config.Data.ReceiverDepth != nil || !in.Headers.Receivers.RepeatsDepth() {
		return nil
	}
	return errors.New("data.files: the receiver depth (bytes 41-48 of trace header extension 1) is also in the " +
		`receiver's elevation, so it would be counted twice; set data.headers.receiver_elevation = "none"`)
}

func sourceBelowSeaFloor(_ context.Context, in Inputs) error {
	if !in.sourceDepthFromHeaders() || !in.Headers.Sources.MeasuresFromSeaFloor() {
		return nil
	}
	return errors.New("data.files: the surface elevation at the source (bytes 45-48) is that of the sea floor, " +
		"and the source depth (bytes 49-52) would be counted from there; for sources that were towed, " +
		`set data.headers.source_elevation = "none". ` + confirmHoles)
}

// minRelief is the least spread of elevations, in metres, that is more than the scatter of a tow depth.
const minRelief = 3

// onLand reports whether the sources were fired from the ground. Their elevations are then above sea level
// and measured from a datum, or else vary as those of the receivers do, and by more than a tow depth.
func (in Inputs) onLand() bool {
	s, r := in.Headers.Sources, in.Headers.Receivers
	overlap := s.Elevation.Low <= r.Elevation.High+minRelief && r.Elevation.Low <= s.Elevation.High+minRelief
	rolling := overlap && s.Elevation.Span() > minRelief && s.Elevation.Largest() > survey.DeepestTow
	aboveSeaLevel := in.Config.Data.Datum > 0 && s.Elevation.High > 0
	return 2*s.InWater < in.Headers.Traces && (aboveSeaLevel || rolling)
}

// groundAt returns the least and the greatest z of the ground, given the range of its elevation.
func (in Inputs) groundAt(elevation survey.Range[float64]) (highest, lowest float64) {
	return in.Config.Data.Datum - elevation.High, in.Config.Data.Datum - elevation.Low
}

// fixedSourceDepthOnLand refuses data.source_depth wherever it differs from a depth below the ground,
// which is what a user of land data most likely means.
func fixedSourceDepthOnLand(_ context.Context, in Inputs) error {
	const negligible = 0.5 // m
	z := in.Config.Data.SourceDepth
	highest, lowest := in.groundAt(in.Headers.Sources.Elevation)
	if z == nil || !in.onLand() || max(-highest, lowest) < negligible {
		return nil
	}
	return fmt.Errorf("data.source_depth puts every source at z = %g m, but the elevations in bytes 45-48 put the "+
		"ground at z = %.6g to %.6g m. For a depth below the ground, set data.hole_depth = %[1]g instead; "+
		`if that z is meant, confirm it with data.headers.source_elevation = "none"`, *z, highest, lowest)
}

func fixedReceiverDepthOnLand(_ context.Context, in Inputs) error {
	z := in.Config.Data.ReceiverDepth
	if z == nil || z.Water || !in.onLand() || in.Headers.Receivers.Absent() {
		return nil
	}
	const message = "data.receiver_depth puts every receiver at z = %g m, %s the ground, which the elevations in " +
		"bytes 41-44 put at z = %.6g to %.6g m. Remove the key, to leave them on the ground; " +
		`if that z is meant, confirm it with data.headers.receiver_elevation = "none"`
	highest, lowest := in.groundAt(in.Headers.Receivers.Elevation)
	switch {
	case z.Metres < lowest-minRelief:
		return fmt.Errorf(message, z.Metres, "in the air above", highest, lowest)
	case z.Metres > highest+minRelief:
		return doubt(message, z.Metres, "below", highest, lowest)
	}
	return nil
}

// holesTooDeep finds land shots whose holes are all deeper than any that are drilled for a survey. Sources
// down one well share their surface elevation.
func holesTooDeep(_ context.Context, in Inputs) error {
	const deepestHole = 150 // m
	s := in.Headers.Sources
	if !in.sourceDepthFromHeaders() || !in.onLand() || s.Depth.Low <= deepestHole {
		return nil
	}
	const message = "bytes 49-52 put the sources %s m below the ground, which is too deep for a shot hole. " +
		"That field may be in another unit than the elevation scalar (bytes 69-70) says; "
	switch depths := formatRange(s.Depth, 1); {
	case s.Depth.Span() <= s.Depth.Low/10:
		return fmt.Errorf("data.files: "+message+"correct or confirm it in data.hole_depth", depths)
	case s.Elevation.Span() > 0:
		return doubt(message+"unless the sources are in wells, give their depth in data.hole_depth", depths)
	}
	return nil
}

func sourceDeeperThanWater(_ context.Context, in Inputs) error {
	s := in.Headers.Sources
	if s.DeeperThanWater == 0 || !in.sourceDepthFromHeaders() {
		return nil
	}
	return doubt("in %d of %d traces the source depth (bytes 49-52, up to %.6g m) exceeds the water depth "+
		"(bytes 61-64); if it is in another unit, give the tow depth in data.source_depth",
		s.DeeperThanWater, in.Headers.Traces, s.Depth.High)
}
