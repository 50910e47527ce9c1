//go:build !cgo || !(amd64 || arm64)

package packed

// decodeFast leaves all the work to the plain loops of [Type.Decode].
func (Type) decodeFast([]float32, []byte) bool { return false }
