// Package pattern finds the communication that repeats in a trace, and who made others wait.
package pattern

import (
	"rtm.example/rtm/internal/trace"
	"rtm.example/rtm/rtm/result"
)

// Analyse finds a trace's patterns and delays.
func Analyse(t *trace.Trace) *result.Trace { return &result.Trace{} }
