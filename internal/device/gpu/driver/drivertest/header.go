package drivertest

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// comparison is a C program that checks api.h after the vendor's header. Types are checked because C
// lets a typedef be repeated only if it is the same. Symbols are checked by expanding each name,
// since the vendor's macros turn it into its current version.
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

// Header compares the api.h of the package under test with the vendor's headers, which prelude includes.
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
