// Package topography builds the land surface over a model, from a file of elevations or from the
// positions of the stations. The result is a [grid.Surface]: one depth for each column of the grid.
package topography
