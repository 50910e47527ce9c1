// Package needcgo makes a build without cgo fail with one plain message.
//
// Go turns cgo off when it finds no C compiler, and the packages that call C would then fail with
// pages of undefined names. Each of them imports this package from a file nocgo.go. Go does not
// compile a package whose import has failed, so the error in this one is all that the user sees.
package needcgo
