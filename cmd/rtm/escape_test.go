package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"rtm.example/rtm/internal/testutil/rtmtest"
)

func TestTextFromFilesCannotDriveATerminal(t *testing.T) {
	const name = "é\x1b[2J\u009b\u202e\r\x7f.sgy"
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	rtmtest.Must(t, os.Rename(j.Path("shots/001.sgy"), j.Path(name)))
	j.WriteFile("shots/"+name, []byte("too short"))
	for i, args := range [][]string{{"inspect", "-json", name}, {"inspect", name}, {"inspect", "shots/" + name}, {"plan", "-config", "run.toml"}} {
		c := start(t, j, alone(t, args...))
		c.want(i / 2 * statusInput)
		if strings.ContainsAny(c.String(), "\x1b\u009b\u202e\r\x7f") || !strings.Contains(c.String(), `é\`) {
			t.Errorf("%q prints %q", args, c)
		}
		if i == 0 {
			var summary struct{ File string }
			if err := json.Unmarshal([]byte(c.String()), &summary); summary.File != name {
				t.Errorf("the JSON names %q (%v), want %q", summary.File, err, name)
			}
		}
	}
}

func TestTextInsideFilesCannotDriveATerminal(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	shot, err := os.ReadFile(j.Path("shots/001.sgy"))
	rtmtest.Must(t, err)
	copy(shot, fmt.Sprintf("%-3200s", "C 1 CLIENT \x1b]0;title\a\x9b2J"))
	j.WriteFile("shots/001.sgy", shot)
	j.WriteFile("key.toml", []byte(`"CLIENT\u001b[2J" = 1`))
	j.WriteFile("model.rsf", []byte("n1=4 n2=4 in=\"CLIENT\x1b[2J\x9b\""))
	for args, status := range map[string]int{"inspect shots/001.sgy": 0, "plan -config key.toml": statusInput, "inspect model.rsf": statusInput} {
		c := start(t, j, alone(t, strings.Fields(args)...))
		c.want(status)
		if strings.ContainsAny(c.String(), "\x1b\a\u009b") || !utf8.ValidString(c.String()) || !strings.Contains(c.String(), "CLIENT") {
			t.Errorf("%s prints %q", args, c)
		}
	}
}
