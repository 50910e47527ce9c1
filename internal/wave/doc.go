// Package wave is the one propagator. It steps any system of equations from package physics, on any
// device, over the whole of a shot's domain or over one rank's part of it.
//
// The folder also groups what propagation needs. Package physics states the equations, with their
// CPML boundaries and their stability bound. Packages traveltime, active and boxes find the cells
// that a time step can skip. Package replay gives the source wavefield back in reverse time.
//
// A package belongs here if it concerns wavefields, and knows nothing of images, or of input and
// output files.
package wave
