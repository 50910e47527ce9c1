// Package data groups the seismic traces. Package survey indexes, reads and writes shot gathers,
// spread finds the area that each station stands for, infill interpolates between sparse receivers,
// wavelet makes or reads the source signature, and directwave measures the direct arrival in order
// to check the source settings.
//
// A package belongs here if it describes what was recorded, or where and how.
package data
