//go:build cgo && (amd64 || arm64)

package packed

// #cgo CFLAGS: -O3 -Wall -Werror
// #cgo noescape packed_decode
// #cgo nocallback packed_decode
// #include "fast.h"
import "C"

// decodeFast is [Type.Decode] in vectors, for the types that seismic data mostly come in. It reports whether it did the work.
func (t Type) decodeFast(dst []float32, src []byte) bool {
	const worthACall = 32
	var kind C.enum_packed_type
	switch {
	case len(dst) < worthACall:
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
	_ = src[t.Size*len(dst)-1]
	C.packed_decode((*C.float)(&dst[0]), (*C.uint8_t)(&src[0]), C.size_t(len(dst)), kind, C.bool(t.Little))
	return true
}
