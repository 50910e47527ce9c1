// Package wave is the one propagator. It steps any system of equations from package physics, on any
// device, over the whole of a shot's mesh or over one rank's part of it.
//
// A time step updates every block of the mesh, zone by zone, and exchanges halos with the neighbouring ranks. It
// then carries the wavefields across the seams between the blocks. However a shot is split among ranks, its
// wavefields are the same bit for bit.
//
// The folder also groups what propagation needs:
//
//   - Package mesh describes the cells, and package grading designs them for a model.
//   - Package physics states the equations on a mesh, with their CPML boundaries and their stability bound.
//   - Package zones finds the cheapest physics for each part of the medium.
//   - Packages traveltime, active and boxes find the cells that a time step can skip.
//   - Package maxima lets the ranks of a shot agree on what each has found in its own cells.
//   - Package replay gives the source wavefield back in reverse time.
//
// A package belongs here if it concerns wavefields, and knows nothing of images, or of input and
// output files.
package wave
