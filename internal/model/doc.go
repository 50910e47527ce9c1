// Package model groups the description of the earth. Package volume reads and writes gridded files
// of every format, earth checks velocity, density and anisotropy and resamples them to any grid,
// and topography holds the land surface.
//
// A package belongs here if it describes the subsurface, which all shots share.
package model
