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

const confirmHoles = "If the sources really lie that far below it, give their depth in data.hole_depth"

func sourceDepthTwice(_ context.Context, in Inputs) error {
	if !in.sourceDepthFromHeaders() || !in.Headers.Sources.RepeatsDepth() {
		return nil
	}
	return errors.New("data.files: the source depth (bytes 49-52) is also in the surface elevation at the source " +
		`(bytes 45-48), so it would be counted twice; set data.headers.source_elevation = "none". ` + confirmHoles)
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

// onLand reports whether the stations stand on the ground. Their elevations then overlap, and either
// vary or are measured from a datum.
func (in Inputs) onLand() bool {
	s, r := in.Headers.Sources, in.Headers.Receivers
	overlap := s.Elevation.Low <= r.Elevation.High+minRelief && r.Elevation.Low <= s.Elevation.High+minRelief
	aboveSeaLevel := in.Config.Data.Datum > 0 && s.Elevation.Low > 0
	dry := s.InWater == 0 && r.InWater == 0
	return dry && overlap && (aboveSeaLevel || s.Elevation.Span() > minRelief)
}

func fixedSourceDepthOnLand(_ context.Context, in Inputs) error {
	z := in.Config.Data.SourceDepth
	if z == nil || !in.onLand() {
		return nil
	}
	return in.compareWithGround("source", *z, in.Headers.Sources.Elevation, "bytes 45-48",
		fmt.Sprintf("For a depth below the ground, set data.hole_depth = %g instead", *z))
}

func fixedReceiverDepthOnLand(_ context.Context, in Inputs) error {
	z := in.Config.Data.ReceiverDepth
	if z == nil || z.Water || !in.onLand() {
		return nil
	}
	return in.compareWithGround("receiver", z.Metres, in.Headers.Receivers.Elevation, "bytes 41-44",
		"Remove the key, to leave them on the ground")
}

// compareWithGround judges a key that puts every station of a kind at the depth z, whatever the
// elevation of the ground.
func (in Inputs) compareWithGround(station string, z float64, elevation survey.Range[float64], bytes, cure string) error {
	datum := in.Config.Data.Datum
	highest, lowest := datum-elevation.High, datum-elevation.Low
	message := func(where string) string {
		return fmt.Sprintf("data.%s_depth puts every %[1]s at z = %g m, %s, which the elevations in %s put at "+
			`z = %.6g to %.6g m. %s; if the elevations are junk, set data.headers.%[1]s_elevation = "none"`,
			station, z, where, bytes, highest, lowest, cure)
	}
	switch {
	case z < lowest-minRelief:
		return errors.New(message("in the air above the ground"))
	case z > highest+minRelief && highest != 0 || elevation.Span() > minRelief:
		return doubt("%s", message("and not that far below the ground"))
	}
	return nil
}

func sourceWaterDepthAlone(_ context.Context, in Inputs) error {
	n := in.Headers.Sources.WaterDepthAlone
	if n == 0 || !in.sourceDepthFromHeaders() {
		return nil
	}
	return doubt("in %d of %d traces the source has a water depth (bytes 61-64) but no depth of its own, "+
		"and so is put at the sea surface; give its tow depth in data.source_depth", n, in.Headers.Traces)
}

func receiverWaterDepthAlone(_ context.Context, in Inputs) error {
	n := in.Headers.Receivers.WaterDepthAlone
	if n == 0 || in.Config.Data.ReceiverDepth != nil {
		return nil
	}
	return doubt("in %d of %d traces the receiver has a water depth (bytes 65-68) but no elevation, "+
		`and so is put at the sea surface; set data.receiver_depth to "water-depth" for receivers on the sea floor, `+
		"or to the tow depth of a streamer", n, in.Headers.Traces)
}
