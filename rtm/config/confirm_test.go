package config

import "testing"

func TestKeysThatConfirmAModel(t *testing.T) {
	path := write(t, t.TempDir()+"/run.toml", minimal)
	m := load(t, path, "model.density=rho.npy", `model.axes={ vp = "x,-z" }`, "model.axes.density=z,x").Model
	same(t, m.Axes, ModelAxes{VP: "x,-z", Density: "z,x"})
	for set, phrases := range map[string]string{
		"model.axes.density=z,x":      "model.density is not a file",
		"model.axes.pv=z,x":           "model.axes.vp",
		"model.mixed_shapes=true":     "no effect",
		"model.trust_surface=true":    "without model.surface",
		"model.tilt_against_dip=true": "without model.tilt",
		"model.angle_units=radians":   "without model.tilt",
		"model.angle_units=grads":     `"degrees" or "radians"`,
	} {
		refused(t, path, phrases, set)
	}
}
