package config_test

import (
	"strings"
	"testing"

	"rtm.example/rtm/rtm/config"
)

const shortestRun = "model.vp = 'vp.sgy'\ndata.files = ['a.sgy']\nsource.peak_frequency = 10"

func TestTheJobsFolderMayHoldControlCharacters(t *testing.T) {
	for _, folder := range []string{"/two\nlines", "/a\ttab"} {
		c, err := config.Parse(folder+"/run.toml", shortestRun, []string{"output.image=" + folder + "/b.sgy"})
		if err != nil || c.Model.VP.Path != folder+"/vp.sgy" || c.Output.Image != folder+"/b.sgy" {
			t.Errorf("in %q the model is %q and the image %q: %v", folder, c.Model.VP.Path, c.Output.Image, err)
		}
	}
}

func TestARefusalNamesItsOwnCause(t *testing.T) {
	for set, c := range map[string]struct{ cause, other string }{
		"gathers.bins=[0, 60, 1e-12]":  {"makes 6e+13 bins", "whole number"},
		"gathers.bins=[0, 60, 0.0007]": {"at most 65536", "whole number"},
		"gathers.bins=[0, 60, 5e-324]": {"at most 65536", "whole number"},
		"gathers.bins=[0, 50, 4]":      {"whole number of steps", "at most"},
		"output.image=a\x01b.sgy":      {`control character "\x01"`, "slashes"},
		`output.image="/a\u0000b.sgy"`: {`control character "\x00"`, "slashes"},
		`output.image="out\new.sgy"`:   {`control character "\n"`, "is missing"},
	} {
		_, err := config.Parse("/run.toml", shortestRun, []string{set})
		if err == nil || !strings.Contains(err.Error(), c.cause) || strings.Contains(err.Error(), c.other) {
			t.Errorf("%q gives %v, want %q and not %q", set, err, c.cause, c.other)
		}
	}
}
