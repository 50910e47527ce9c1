package drivertest

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// C lets a typedef be repeated only if it is the same. The vendor's macros turn a name into its current symbol.
const comparison = `
#include <stdio.h>
#include <string.h>
#include "api.h"

#define QUOTE(name) #name
#define SAME_FUNCTION(result, name, suffix, parameters, arguments) \
	_Static_assert(__builtin_types_compatible_p(__typeof__(name), result parameters), "signature of " #name); \
	if (strcmp(QUOTE(name), #name #suffix)) puts(#name #suffix " should be " QUOTE(name));
#define SAME_CONSTANT(name, value) _Static_assert(name == value, "value of " #name);

int main(void) {
	FUNCTIONS(SAME_FUNCTION)
	CONSTANTS(SAME_CONSTANT)
}`

// Header holds the api.h of the package under test against the vendor's headers, which prelude includes.
func Header(t *testing.T, prelude string, flags ...string) {
	program := filepath.Join(t.TempDir(), "compare")
	CC(t, prelude+comparison, append(flags, "-I.", "-o", program)...)
	if out, err := exec.Command(program).CombinedOutput(); err != nil || len(out) > 0 {
		t.Errorf("%v\n%s", err, out)
	}
}

// CC runs the C compiler on source.
func CC(t *testing.T, source string, flags ...string) {
	t.Helper()
	cc := exec.Command("cc", append([]string{"-std=c11", "-Wall", "-Werror", "-xc", "-"}, flags...)...)
	cc.Stdin = strings.NewReader(source)
	if out, err := cc.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
