package config

import (
	"strings"
	"testing"
)

func TestModelFiles(t *testing.T) {
	here, there := t.TempDir(), t.TempDir()
	t.Chdir(here)
	path := write(t, there+"/run.toml", strings.Replace(minimal, "[data]", `density = "rho.sgy"
epsilon = "e.npy"
delta = "d.npy"
[data]`, 1))
	m := load(t, path, "model.delta=0", "model.tilt=t.bin", "model.tilt_azimuth=a.bin").Model
	same(t, m.Delta, &Property{})
	same(t, m.Files(), map[string]string{"model.vp": there + "/vp.sgy", "model.density": there + "/rho.sgy",
		"model.epsilon": there + "/e.npy", "model.tilt": here + "/t.bin", "model.tilt_azimuth": here + "/a.bin"})
}

func TestModelKeysThatMeanNothing(t *testing.T) {
	path := write(t, t.TempDir()+"/run.toml", minimal)
	for sets, phrases := range map[string]string{
		"epsilon=0.2":                      "without model.delta|delta = 0|elliptical",
		"delta=0":                          "without model.epsilon|epsilon = 0|elliptical",
		"tilt=0":                           "model.tilt is set without model.epsilon",
		"clip_delta=true":                  "model.clip_delta is set without model.epsilon",
		"epsilon=0 delta=0 tilt_azimuth=0": "without model.tilt;",
		"epsilon=0 delta=0 tilt_sign=-1":   "without model.tilt;",
		"epsilon=0 delta=0 tilt=9 azimuth_from=north": "without model.tilt_azimuth",
		"tilt_sign=0":       "is 0|1 or -1",
		"azimuth_from=east": `"x" or "north"`,
		"density=0":         "is 0|above 0",
		"density=-2":        "is -2|above 0",
		"epsilon=":          "a file's path",
	} {
		refused(t, path, phrases, strings.Fields("model."+strings.ReplaceAll(sets, " ", " model."))...)
	}
}
