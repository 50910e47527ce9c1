// Package picture draws seismic images, gathers, models and surveys as PNG files.
//
// It makes two kinds of picture. A [QuickLook] shows grey sections of an image, which it collects
// while the image streams past. A [Figure] is a general page of plots, in which each [Plot] has
// [Axes], a [Raster] of values, and [Marks] on top of it.
package picture
