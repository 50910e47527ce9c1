// Package need lets a test depend on software that may not be installed.
package need

import (
	"os"
	"os/exec"
	"testing"
)

// Have skips the test unless ok, and says what to install.
// With RTM_REQUIRE_ALL=1, as in CI, the test fails instead.
func Have(t testing.TB, ok bool, install string) {
	t.Helper()
	switch {
	case ok:
	case os.Getenv("RTM_REQUIRE_ALL") == "1":
		t.Fatalf("needs %s", install)
	default:
		t.Skipf("needs %s", install)
	}
}

// Program is like [Have], for a program that must be on the PATH.
func Program(t testing.TB, program, install string) {
	t.Helper()
	_, err := exec.LookPath(program)
	Have(t, err == nil, install)
}

// Long reports whether RTM_TEST_LONG=1 asks for the slow tests, as in CI.
func Long() bool { return os.Getenv("RTM_TEST_LONG") == "1" }
