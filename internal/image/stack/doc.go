// Package stack holds the sum of the images of many shots, in memory and on disk. It knows nothing
// of ranks.
//
// A stack has named components, such as the image and the source illumination. Each is cut into
// tiles, and only the tiles that some shot has reached are stored. [Tiles] sums shots in memory, a
// [Writer] adds such a sum to the tiles on disk, and a [Stack] reads any box of the result.
//
// On disk a stack is a folder of files that never change once they are written:
//
//	rtm-manifest.N          save N: the grid, fingerprint and shots, and where each tile lies
//	rtm-tiles.BATCH.WRITER  a pack: the tiles that one writer wrote during one save
//	rtm-partial.NAME        a file that is not yet renamed into place
//
// A save writes the tiles that have changed to new packs, which together are its batch. It then
// commits a new manifest, which still points to older packs for the other tiles. A crash at any
// moment therefore leaves the previous save intact. The manifest with the highest N is the stack.
// Other files in the folder are never touched.
package stack
