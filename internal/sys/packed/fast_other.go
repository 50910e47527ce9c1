//go:build !cgo || !(amd64 || arm64)

package packed

func (Type) decodeFast([]float32, []byte) bool { return false }
