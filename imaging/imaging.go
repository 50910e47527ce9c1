// Package imaging filters a stacked image on its way out: the Laplacian,
// illumination compensation, and resampling.
//
// The filters are streams, so an image may be larger than memory. A cell's
// value never depends on the box it is asked in. Ascending x slabs of equal y
// and z range are the fastest way to ask: each input plane is then read once.
// A filter is safe for concurrent use if its input is.
package imaging

import "rtm.example/rtm/grid"

// A Source overwrites b with the values in its box, which lies inside the grid.
type Source func(b grid.Block) error
