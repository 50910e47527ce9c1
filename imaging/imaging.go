// Package imaging holds the filters that are applied to a migrated image after the shots are
// stacked: the Laplacian filter, illumination compensation, resampling, and the mute above the land
// surface.
//
// Each filter takes a [Source] and returns another, which computes only the boxes that it is asked
// for. So an image may be larger than memory. The value of a cell never depends on the box that it
// is asked for in. The fastest way to ask is for slabs in order of ascending x, all with the same
// range of y and z, because each input plane is then read only once.
//
// A filter is safe for concurrent use if its input is.
package imaging

import "rtm.example/rtm/grid"

// A Source reads a volume. It overwrites b with the values in b's box, which lies inside the grid.
type Source func(b grid.Block) error
