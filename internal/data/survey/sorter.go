package survey

const sorterBins, tracesPerBin = 256, 1024

// A sorter roughly groups traces by shot, in bounded memory. It keeps the traces of one source
// position in their order.
//
// It exists for speed. If a file is not sorted by shot, each trace would otherwise fetch its shot's
// entry from main memory, which takes longer than reading the header.
type sorter struct {
	// consume is called with the traces of a bin when it is full, or flushed.
	consume func([]keyedTrace)
	bins    [sorterBins][]keyedTrace
}

// A keyedTrace is a decoded header with the key of its shot, and its index in its file.
type keyedTrace struct {
	traceInfo
	key   shotKey
	index int
}

func (s *sorter) add(info *traceInfo, index int) {
	key := keyOf(info.number, info.source)
	bin := &s.bins[binOf(key)]
	*bin = append(*bin, keyedTrace{*info, key, index})
	if len(*bin) == tracesPerBin {
		s.flushBin(bin)
	}
}

// binOf chooses one of the 256 bins by Fibonacci hashing. It takes positions only to about 20 m, so
// that a source whose position scatters mostly stays in one bin.
func binOf(k shotKey) uint8 {
	const goldenRatio = 0x9e3779b97f4a7c15 // 2⁶⁴/φ
	const ignoredBits = 11
	hash := uint64(k.number) * goldenRatio
	hash = (hash + uint64(k.x>>ignoredBits)) * goldenRatio
	hash = (hash + uint64(k.y>>ignoredBits)) * goldenRatio
	hash = (hash + uint64(k.z>>ignoredBits)) * goldenRatio
	return uint8(hash >> 56)
}

// flush passes on all the traces that the sorter holds.
func (s *sorter) flush() {
	for i := range s.bins {
		s.flushBin(&s.bins[i])
	}
}

func (s *sorter) flushBin(bin *[]keyedTrace) {
	s.consume(*bin)
	*bin = (*bin)[:0]
}
