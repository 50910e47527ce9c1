// Package sys groups what deals with the host and has nothing to do with seismic imaging: cores
// and memory (host), energy, the stall watchdog (watch), arrays of numbers in files (packed),
// reading within limits (bounded), and the safe replacing of files (disk, atomicfile, backup,
// lease, access).
//
// It is the lowest group, and imports no other.
package sys
