package native

import (
	"unsafe"

	"rtm.example/rtm/internal/device/gpu/driver"
)

type pinned struct {
	bytes   []byte
	release func() error
}

func (p *pinned) Bytes() []byte { return p.bytes }
func (p *pinned) Free()         { _ = p.release() }

// Pin takes ownership of host memory that a library allocated. Once released, it has no bytes.
func (o *Owner) Pin(address unsafe.Pointer, bytes int, release func() error) driver.Pinned {
	p := &pinned{bytes: unsafe.Slice((*byte)(address), bytes)}
	p.release = o.Own(func() error {
		p.bytes = nil
		return release()
	})
	return p
}

// Part returns that many bytes of p, from offset at.
func Part(p driver.Pinned, at, bytes int) ([]byte, error) {
	if err := Within(len(p.Bytes()), at, bytes); err != nil {
		return nil, err
	}
	return p.Bytes()[at : at+bytes], nil
}
