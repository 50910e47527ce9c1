// Package plot groups the drawing of PNG pictures.
//
// A package belongs here if it turns arrays and labels into a picture, and does not know where
// they came from.
package plot
