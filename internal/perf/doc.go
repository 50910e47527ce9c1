// Package perf groups what measures a run and explains its speed. Package counters times each
// phase, trace records every message, pattern finds the repeated patterns in a trace, findings
// names what slowed the run, and units writes the figures as text.
//
// A package belongs here if it observes a run. Nothing here changes an image.
package perf
