// Package image groups what a shot's correlation becomes: its values on the uniform grid of the image
// (regrid), its inverse-scattering image (scattering), its angle and offset gathers (gathers), the part
// of its illumination that was recorded (specular), and the sum over shots, in memory and on disk (stack).
//
// A package belongs here if it works on images and propagates nothing.
package image
