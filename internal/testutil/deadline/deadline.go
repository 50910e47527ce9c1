// Package deadline ends a program that hangs in a test, without limiting how slow the machine may be.
package deadline

import (
	"context"
	"testing"
	"time"
)

// Context returns a context that ends with the test, or shortly before the -timeout of go test
// would end the whole test binary. A test whose program hangs can then still stop the program and
// show its output. A shorter, fixed limit would also end healthy programs on a busy machine.
func Context(t testing.TB) context.Context {
	test, ok := t.(*testing.T)
	if !ok {
		return t.Context()
	}
	end, ok := test.Deadline()
	if !ok {
		return t.Context()
	}
	const longestMargin = 20 * time.Second
	margin := min(time.Until(end)/10, longestMargin)
	ctx, cancel := context.WithDeadline(t.Context(), end.Add(-margin))
	t.Cleanup(cancel)
	return ctx
}
