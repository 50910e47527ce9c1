// Package run groups what concerns a whole job. Package plan checks the inputs and chooses the
// grid, the groups of ranks and the memory, and crosscheck compares the inputs with each other.
// Package engine carries a plan out. Packages scheduler and queue hand out shots and sum their
// images, restart keeps the saved state, stem keeps apart the files of outputs with one stem, and
// topology describes the network.
//
// A package belongs here if it knows of more than one shot. The operators of one shot are in
// package shot.
package run
