package mpi

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rtm.example/rtm/internal/testutil/mpitest"
	"rtm.example/rtm/internal/testutil/need"
)

func TestConstantsAgreeWithEachHeader(t *testing.T) {
	t.Parallel()
	mpitest.Each(t, mpitest.All(), func(t *testing.T, l mpitest.Launcher) {
		a := mpichABI()
		if l.Family == mpitest.OpenMPI {
			a = openMPIABI()
		}
		if l.Prefix == "" {
			checkHeader(t, a, "mpi.h", systemIncludes(t, l))
			return
		}
		// A run-time package, such as Intel's, may have no header.
		include := filepath.Join(l.Prefix, "include")
		headers := map[string]abi{"mpi.h": a}
		if l.Family != mpitest.IntelMPI {
			headers["mpi_abi.h"] = standardABI()
		}
		for header, a := range headers {
			if _, err := os.Stat(filepath.Join(include, header)); err == nil {
				checkHeader(t, a, header, []string{"-I" + include})
			}
		}
	})
}

// systemIncludes returns the compiler flags that find mpi.h. Debian installs the wrapper that
// prints them with the launcher, so the header may be missing even though the wrapper answers.
func systemIncludes(t *testing.T, l mpitest.Launcher) (flags []string) {
	install := "the package lib" + l.Name + "-dev"
	line, err := exec.Command("mpicc."+l.Name, "-show").Output()
	need.Have(t, err == nil, install)
	found := false
	for word := range strings.FieldsSeq(string(line)) {
		if dir, ok := strings.CutPrefix(word, "-I"); ok {
			flags = append(flags, word)
			_, err := os.Stat(filepath.Join(dir, "mpi.h"))
			found = found || err == nil
		}
	}
	need.Have(t, found, install)
	return flags
}

// checkHeader compiles and runs a program that prints each claim that is false.
func checkHeader(t *testing.T, a abi, header string, flags []string) {
	claims := []string{
		fmt.Sprint("MPI_ANY_SOURCE == ", a.anySource),
		fmt.Sprint("MPI_THREAD_FUNNELED == ", a.funneled),
		fmt.Sprint("offsetof(MPI_Status, MPI_SOURCE) == sizeof(int) * ", a.sourceWord),
		"MPI_SUCCESS == 0", "sizeof(MPI_Status) <= sizeof(rtm_status)", "sizeof(MPI_Request) <= sizeof(rtm_handle)",
		"MPI_MAX_ERROR_STRING <= RTM_ERROR_BYTES", "MPI_MAX_LIBRARY_VERSION_STRING <= RTM_VERSION_BYTES",
	}
	for name, h := range map[string]handle{"MPI_COMM_WORLD": a.world, "MPI_BYTE": a.byteType, "MPI_ERRORS_RETURN": a.errorsReturn} {
		value := fmt.Sprint(h.value)
		if h.symbol != "" {
			value = "(rtm_handle)&" + h.symbol
		}
		claims = append(claims, "(rtm_handle)"+name+" == "+value)
	}
	source := "#include <stddef.h>\n#include <stdio.h>\n#include <" + header + ">\n#include \"binding.h\"\nint main(void) {\n"
	for _, claim := range claims {
		source += fmt.Sprintf("if (!(%s)) puts(%[1]q);\n", claim)
	}
	need.Program(t, "cc", "a C compiler named cc (Debian: gcc)")
	// The compiler settles whether two symbols are the same, so no library is linked.
	program := filepath.Join(t.TempDir(), "claims")
	cc := exec.Command("cc", append(flags, "-O2", "-I.", "-o", program, "-xc", "-")...)
	cc.Stdin = strings.NewReader(source + "}\n")
	if out, err := cc.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", header, err, out)
	}
	if out, err := exec.Command(program).CombinedOutput(); err != nil || len(out) > 0 {
		t.Errorf("%s contradicts (%v):\n%s", header, err, out)
	}
}
