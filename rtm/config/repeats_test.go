package config_test

import (
	"slices"
	"testing"

	"rtm.example/rtm/rtm/config"
)

func TestARepeatedShotFileIsListedOnce(t *testing.T) {
	const text = `
model.vp = "vp.sgy"
source.peak_frequency = 10
data.files = ["b.sgy", "a*.sgy", "./b.sgy", "a*.sgy", "/survey/b.sgy"]`
	c, err := config.Parse("/survey/run.toml", text, nil)
	if want := []string{"/survey/b.sgy", "/survey/a*.sgy"}; err != nil || !slices.Equal(c.Data.Files, want) {
		t.Errorf("data.files is %v (%v), want %v", c.Data.Files, err, want)
	}
}
