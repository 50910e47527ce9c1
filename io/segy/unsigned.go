package segy

import "fmt"

// ReadUnbiased fills dst with whole consecutive traces from first, as [File.Read] does, but takes the bias off
// unsigned samples. A recorder may centre them on any level, so the bias is each trace's mean.
// Samples of other formats are returned as they are.
func (f *File) ReadUnbiased(dst []float32, first int) error {
	n := f.Samples
	if f.UnsignedBits() == 0 {
		return f.Read(dst, first, 0, n)
	}
	if len(dst)%n != 0 {
		return fmt.Errorf("%s: traces of %d samples cannot fill %d values", f.file.Name(), n, len(dst))
	}
	at, err := f.locate(first, len(dst)/n)
	if err != nil {
		return err
	}
	size := f.sample.Size
	return f.file.Records(at+f.stride(0), f.stride(n), len(dst)/n, n*size, func(i int, b []byte) error {
		// The differences are taken between integers, since a float32 cannot hold a weak signal beside a bias of 2³¹.
		level := f.sample.Bits(b)
		difference := func(k int) float64 { return float64(int64(f.sample.Bits(b[k*size:]) - level)) }
		var sum float64
		for k := range n {
			sum += difference(k)
		}
		for k := range n {
			dst[i*n+k] = float32(difference(k) - sum/float64(n))
		}
		return nil
	})
}
