package bounded

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/BurntSushi/toml"
)

// wantError checks that an error holds the words or, if they are "", that there is none.
func wantError(t *testing.T, name string, err error, words string) {
	t.Helper()
	if words == "" && err != nil || words != "" && (err == nil || !strings.Contains(err.Error(), words)) {
		t.Errorf("%s: the error is %v, want %q", name, err, words)
	}
}

func TestAFileIsReadUpToItsLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "five")
	wantError(t, "writing", os.WriteFile(path, []byte("12345"), 0o600), "")
	if data, err := ReadFile(path, 5); string(data) != "12345" || err != nil {
		t.Errorf("at the limit: %q, %v", data, err)
	}
	if _, err := ReadFile(path, 4); !errors.Is(err, ErrTooLarge) {
		t.Errorf("over the limit: %v", err)
	}
	// The kernel gives this file a size of 0, so only reading shows that it is too long.
	if _, err := ReadFile("/proc/self/status", 4); !errors.Is(err, ErrTooLarge) {
		t.Errorf("longer than its size: %v", err)
	}
}

func TestDevicesAndFoldersAreNotRead(t *testing.T) {
	for path, words := range map[string]string{"/dev/zero": "device", t.TempDir(): "folder", os.DevNull: ""} {
		_, err := ReadFile(path, 1<<40)
		wantError(t, path, err, words)
	}
}

func TestAPipeIsReadIfItEnds(t *testing.T) {
	r, w, err := os.Pipe()
	wantError(t, "making a pipe", err, "")
	defer r.Close()
	path := fmt.Sprintf("/proc/self/fd/%d", r.Fd())
	_, err = readPipe(path, 10, time.Millisecond)
	wantError(t, "a silent writer", err, "did not end")

	fmt.Fprint(w, "far too long")
	_, err = ReadFile(path, 11)
	wantError(t, "a long stream", err, "over the limit")

	fmt.Fprint(w, "short")
	w.Close()
	if data, err := ReadFile(path, 10); string(data) != "short" || err != nil {
		t.Errorf("a short stream: %q, %v", data, err)
	}

	path = filepath.Join(t.TempDir(), "fifo")
	wantError(t, "making a named pipe", syscall.Mkfifo(path, 0o600), "")
	_, err = ReadFile(path, 10)
	wantError(t, "no writer", err, "nothing is written")
}

func TestTOMLOverALimitIsRefusedWithItsLine(t *testing.T) {
	const n = maxTOMLDepth
	repeat := strings.Repeat
	for name, c := range map[string]struct{ text, words string }{
		"inline tables":      {"\na = " + repeat("{a=", n), "line 2: tables, dotted keys and lists are nested"},
		"lists":              {"a = " + repeat("[\n", n), "line 16: tables"},
		"later entries":      {"a = " + repeat("[1, {b = 1, a = ", n/2), "nested"},
		"a dotted key":       {repeat("a.", n) + "a = 1", "nested"},
		"quoted names":       {repeat(`"a" . `, n) + "'a' = 1", "nested"},
		"a header":           {"[" + repeat("a.", n) + "a]", "nested"},
		"a list of tables":   {"[[" + repeat("a.", n) + "a]]", "nested"},
		"a header and a key": {"[" + repeat("a.", n/2) + "a]\n" + repeat("a.", n/2) + "a = 1", "line 2"},
		"after strings":      {`a = ['\', "\\", """x"""", '''x''''', ` + repeat("[", n), "nested"},
		"a long name":        {"[" + repeat("a", 300) + "]\n" + repeat("b", 300) + " = 1", "line 2: a key's name"},
		"many tables":        {repeat("[[a]]\n", maxTOMLKeys+1), "20,000 keys"},
		"many inline tables": {"a = [" + repeat("{},", maxTOMLKeys), "20,000 keys"},
		"a long list":        {"a = [" + repeat("1,", maxTOMLValues) + "1]", "1,500,000 entries"},
	} {
		wantError(t, name, CheckTOML(c.text), c.words)
	}
}

func TestValidTOMLWithinTheLimitsPasses(t *testing.T) {
	brackets := strings.Repeat("[{.", 300)
	var siblings strings.Builder
	for i := range 200 {
		fmt.Fprintf(&siblings, "[table%d.b]\nc.d = { e.f = [[1.5, 2.5], {}], g = {},\n h = 1 }\n", i)
	}
	for name, text := range map[string]string{
		"the deepest": "a = " + strings.Repeat("[", maxTOMLDepth-1) + strings.Repeat("]", maxTOMLDepth-1),
		"a comment":   "# it's " + brackets + "\na = 1 # " + brackets,
		"strings":     `a = "\"` + brackets + `"` + "\nb = '" + brackets + "'",
		"long text":   `a = """` + "\n\"" + brackets + "\n" + `"""` + "\nb = '''\n'" + brackets + "\n'''",
		"decimals":    "a = [" + strings.Repeat("[1.5, 2.5],\n", 1000) + "]",
		"siblings":    siblings.String(),
	} {
		_, err := toml.Decode(text, new(any))
		wantError(t, name+", parsed", err, "")
		wantError(t, name, CheckTOML(text), "")
	}
}

func TestJSONIsHeldToItsLimits(t *testing.T) {
	list := func(entries int) string { return "[" + strings.Repeat("{},", entries-1) + "{}]" }
	for name, c := range map[string]struct{ text, words string }{
		"the deepest":       {strings.Repeat("[", maxJSONDepth), ""},
		"deeper":            {strings.Repeat(`{"a":`, maxJSONDepth+1), "nested over 32"},
		"brackets in text":  {`["\"` + strings.Repeat("[", 100) + `"]`, ""},
		"the longest lists": {"[" + list(maxJSONListLength) + "," + list(maxJSONListLength) + "]", ""},
		"a longer list":     {list(maxJSONListLength + 1), "over 1,048,576 entries"},
		"too many objects":  {strings.Repeat("{}", maxJSONLists+1), "20,000,000 lists and objects"},
		"binary":            {"\x01\x00", "not text"},
	} {
		wantError(t, name, CheckJSON([]byte(c.text)), c.words)
	}
}

func TestAnAbridgedMessageKeepsItsEnds(t *testing.T) {
	got := Abridge("cause "+strings.Repeat("é", 1000)+" cure", 42)
	if !strings.HasPrefix(got, "cause") || !strings.HasSuffix(got, "cure") || len(got) > 50 || !utf8.ValidString(got) {
		t.Errorf("got %q", got)
	}
}
