// Package infill interpolates traces between receivers that are too far apart for the frequency.
//
// Receivers Δ apart radiate an event of horizontal slowness p also with the slownesses p ± 1/(fΔ).
// Above the frequency v/2Δ those can propagate, and they image as false dips. At any one frequency they
// cannot be told from true dips. A broadband event, however, has one slope at all frequencies, and
// neighbouring traces show it.
//
//  1. [New] lays out new stations where the receivers are too sparse (layout.go, columns.go).
//  2. In short overlapping windows of each trace (windows.go), a scan finds the moveout along which the
//     neighbours match the trace best (slopes.go, match.go).
//  3. The frequencies that can alias are taken from the receiver. Each window of them is delayed along
//     its moveout to the new stations around, and added with the weights of linear interpolation
//     (series.go).
//
// Low frequencies stay at the receivers, and so are exact for every dip. An event that follows the
// moveout keeps its whole band. One that does not, such as the weaker of two where they cross, loses its
// high frequencies there, as under an anti-alias filter that is steered along the stronger.
package infill
