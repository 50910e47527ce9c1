//go:build cgo && (amd64 || arm64)

package packed

// #cgo CFLAGS: -O3 -Wall -Werror
// #cgo noescape packed_decode
// #cgo nocallback packed_decode
// #include "fast.h"
import "C"

// decodeFast is [Type.Decode] with vector instructions, for the types in which most seismic data
// come. It returns false, and does nothing, for any other type or for only a few numbers.
func (t Type) decodeFast(dst []float32, src []byte) bool {
	const minCount = 32 // Fewer numbers do not repay the cost of a call to C.
	var kind C.enum_packed_type
	switch {
	case len(dst) < minCount:
		return false
	case t.Kind == Float && t.Size == 4:
		kind = C.PACKED_FLOAT32
	case t.Kind == IBM:
		kind = C.PACKED_IBM
	case t.Kind == Signed && t.Size == 4:
		kind = C.PACKED_INT32
	case t.Kind == Signed && t.Size == 2:
		kind = C.PACKED_INT16
	default:
		return false
	}
	_ = src[t.Size*len(dst)-1] // C does not check bounds, so panic here if src is too short.
	C.packed_decode((*C.float)(&dst[0]), (*C.uint8_t)(&src[0]), C.size_t(len(dst)),
		kind, C.bool(t.Little))
	return true
}
