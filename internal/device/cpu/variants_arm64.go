package cpu

// #include "job.h"
import "C"

// Variants returns the instruction sets that this processor runs, fastest first.
func Variants() []Variant { return []Variant{{"NEON", C.Runner(C.rtm_neon)}} }
