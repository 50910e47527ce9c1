package crosscheck

import (
	"context"
	"fmt"

	"rtm.example/rtm/internal/data/survey"
)

// elevationMissingOnLand refuses a land survey in which only the sources, or only the receivers, have an
// elevation. The others would lie at sea level, deep under the ground.
func elevationMissingOnLand(_ context.Context, in Inputs) error {
	s, r, d := in.Headers.Sources, in.Headers.Receivers, in.Config.Data
	onlyElevated := func(elevated, other survey.DepthStatistics) bool {
		wellAboveSea := d.Datum > 0 && elevated.Elevation.Low > survey.DeepestTow && elevated.Elevation.Low != d.Datum
		return wellAboveSea && other.Elevation.Largest() == 0 && other.Depth.Low >= 0 && other.InWater == 0
	}
	const message = "data.files: the %ss stand at elevations of %s m, but every %s has the elevation 0 (bytes %s), " +
		"which is far below the ground; give the field's first byte in data.headers.%[3]s_elevation, " +
		"or one depth z for all in data.%[3]s_depth"
	switch {
	case d.ReceiverDepth == nil && onlyElevated(s, r):
		return fmt.Errorf(message, "source", formatRange(s.Elevation, 1), "receiver", "41-44")
	case d.SourceDepth == nil && onlyElevated(r, s):
		return fmt.Errorf(message, "receiver", formatRange(r.Elevation, 1), "source", "45-48")
	}
	return nil
}

func sourceDepthMissing(_ context.Context, in Inputs) error {
	switch s := in.Headers.Sources; {
	case !in.sourceDepthFromHeaders() || in.Headers.Traces == 0:
	case s.WaterDepthAlone > 0:
		return doubt("in %d of %d traces the source has a water depth (bytes 61-64) but no depth of its own, "+
			"and so is put at the sea surface; give its tow depth in data.source_depth", s.WaterDepthAlone, in.Headers.Traces)
	case s.Absent():
		return doubt("every source is at depth 0 (bytes 45-52); correct or confirm that with data.source_depth")
	}
	return nil
}

func receiverDepthMissing(_ context.Context, in Inputs) error {
	switch r := in.Headers.Receivers; {
	case in.Config.Data.ReceiverDepth != nil || in.Headers.Traces == 0:
	case r.WaterDepthAlone > 0:
		return doubt("in %d of %d traces the receiver has a water depth (bytes 65-68) but no elevation, "+
			`and so is put at the sea surface; set data.receiver_depth to "water-depth" for receivers on the sea floor, `+
			"or to the tow depth of a streamer", r.WaterDepthAlone, in.Headers.Traces)
	case r.Absent():
		return doubt("every receiver is at depth 0 (bytes 41-44); correct or confirm that with data.receiver_depth")
	}
	return nil
}
