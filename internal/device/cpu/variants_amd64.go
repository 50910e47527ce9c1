package cpu

// #include "job.h"
import "C"

import "golang.org/x/sys/cpu"

// Variants returns the instruction sets that this processor runs, fastest first.
func Variants() []Variant {
	var all []Variant
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL {
		all = append(all, Variant{"AVX-512", C.Runner(C.rtm_avx512)})
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		all = append(all, Variant{"AVX2", C.Runner(C.rtm_avx2)})
	}
	return append(all, Variant{"SSE2", C.Runner(C.rtm_sse2)})
}
