// Package device is the interface between the propagator and the hardware: memory, and ordered
// streams of operations on boxes of cells.
//
// The folder also groups the implementations. Package kernel defines the operations and their
// arithmetic. Packages reference, cpu and gpu carry them out in plain Go, with CPU vectors, and with
// CUDA or OpenCL. Package pick chooses among those, and tune searches for a device's fastest settings.
//
// A package belongs here if it computes cells, and does not know which equation they are part of.
package device
