package plan

import (
	"fmt"

	"rtm.example/rtm/rtm/config"
)

// readingFingerprint holds those of the keys that reinterpret trace headers that are set.
func readingFingerprint(d config.Data) map[string]string {
	set := map[string]string{}
	if d.ReceiverDepth != nil {
		set["data.receiver_depth"] = d.ReceiverDepth.String()
	}
	if d.Gather != "shot" {
		set["data.gather"] = d.Gather
	}
	if d.LengthUnits != "auto" {
		set["data.length_units"] = d.LengthUnits
	}
	if d.CoordinateScalar != nil {
		set["data.coordinate_scalar"] = fmt.Sprint(*d.CoordinateScalar)
	}
	if s := d.Select; s != nil {
		set["data.select"] = fmt.Sprintf("byte %d, size %d, values %v", s.Byte, s.Size, s.Values)
	}
	for name, p := range d.Headers {
		set["data.headers."+name] = fmt.Sprintf("byte %d, size %d", p.Byte, p.Size)
	}
	return set
}
