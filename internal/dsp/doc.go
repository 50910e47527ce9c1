// Package dsp groups digital signal processing. Package signal works on time series: wavelets,
// band-pass filters, mutes and sinc interpolation. Package separable filters volumes one axis at a
// time. Package delaunay triangulates scattered points.
//
// A package belongs here if it is mathematics on arrays, with no files and no devices.
package dsp
