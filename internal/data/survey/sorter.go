package survey

const sorterBins, binTraces = 256, 1024

// A sorter groups traces by shot, roughly and in bounded memory, and keeps those of one source position in their order.
// Traces that come in any other order would each fetch a shot's entry from main memory, which takes longer than reading them.
type sorter struct {
	use  func([]located)
	bins [sorterBins][]located
}

// A located is a row, with its shot and its place in the file being read.
type located struct {
	row
	shot  shotKey
	trace int
}

func (s *sorter) add(r *row, trace int) {
	const golden = 0x9e3779b97f4a7c15
	k := r.key()
	const coarse = 11 // bits of centimetres that are ignored, so that a source which wobbles mostly stays in one bin
	hash := (((uint64(k.number)*golden+uint64(k.x>>coarse))*golden+uint64(k.y>>coarse))*golden + uint64(k.z>>coarse)) * golden
	bin := &s.bins[hash>>56]
	if *bin = append(*bin, located{*r, k, trace}); len(*bin) == binTraces {
		s.empty(bin)
	}
}

// drain passes on all that is held.
func (s *sorter) drain() {
	for i := range s.bins {
		s.empty(&s.bins[i])
	}
}

func (s *sorter) empty(bin *[]located) {
	s.use(*bin)
	*bin = (*bin)[:0]
}
