package rtm_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// The test builds the module that docs/go-api.md prints, outside this one, and migrates a shot with it.
func TestTheManualsOutsideModuleMigrates(t *testing.T) {
	t.Parallel()
	if trimsPaths(t) && !need.Long() {
		t.Skip("under -trimpath the outside module compiles rtm anew; set RTM_TEST_LONG=1")
	}
	page, err := os.ReadFile("../docs/go-api.md")
	rtmtest.Must(t, err)
	checkout, err := filepath.Abs("..")
	rtmtest.Must(t, err)

	// The page's go.mod expects the checkout beside the module. Naming the checkout's real path
	// instead lets the build reuse the packages that were compiled for this test.
	const beside = "=> ../rtm\n"
	goMod := codeBlock(t, page, "go.mod")
	if !strings.HasSuffix(goMod, beside) {
		t.Fatalf("the page's go.mod does not end in %q", beside)
	}
	goMod = strings.TrimSuffix(goMod, beside) + "=> " + strconv.Quote(checkout) + "\n"

	// The checkout's go.sum and -mod=mod do the work of "go mod tidy" without a network.
	goSum, err := os.ReadFile("../go.sum")
	rtmtest.Must(t, err)
	job := rtmtest.New(t, 2, rtmtest.Line(2)...)
	job.WriteFile("client/go.mod", []byte(goMod))
	job.WriteFile("client/go.sum", goSum)
	job.WriteFile("client/main.go", []byte(codeBlock(t, page, "go")))

	cmd := exec.CommandContext(t.Context(), "go", "run", "-mod=mod", ".", "../run.toml", "data.shots=2")
	cmd.Dir = job.Path("client")
	cmd.Env = append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	out, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "shots migrated: 1;") {
		t.Fatalf("go run: %v\n%s", err, out)
	}

	want, _ := job.Migrate(1, "data.shots=2", "output.image=$/direct.npy")
	if !slices.Equal(job.Image().Data, want.Data) {
		t.Error("the program's image differs from that of rtm.Migrate")
	}
}

// trimsPaths reports whether the go command builds with -trimpath by default.
func trimsPaths(t *testing.T) bool {
	flags, err := exec.CommandContext(t.Context(), "go", "env", "GOFLAGS").Output()
	rtmtest.Must(t, err)
	return strings.Contains(string(flags), "-trimpath")
}

// codeBlock returns the first fenced block of that language in a Markdown page.
func codeBlock(t *testing.T, page []byte, language string) string {
	t.Helper()
	block := regexp.MustCompile("(?s)```" + regexp.QuoteMeta(language) + "\n(.*?)```").FindSubmatch(page)
	if block == nil {
		t.Fatalf("the page has no block of %s", language)
	}
	return string(block[1])
}
