package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"rtm.example/rtm/internal/rtmtest"
)

func TestTextFromFilesCannotDriveATerminal(t *testing.T) {
	const name = "é\x1b[2J\u009b\u202e\r\x7f.sgy"
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	rtmtest.Must(t, os.Rename(j.Path("shots/001.sgy"), j.Path(name)))
	j.WriteFile("shots/"+name, []byte("too short"))
	for i, args := range [][]string{{"inspect", "-json", name}, {"inspect", name}, {"inspect", "shots/" + name}, {"plan", "-config", "run.toml"}} {
		c := start(t, j, alone(t, args...))
		if c.want(i / 2 * statusInput); strings.ContainsAny(c.String(), "\x1b\u009b\u202e\r\x7f") || !strings.Contains(c.String(), `é\`) {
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
