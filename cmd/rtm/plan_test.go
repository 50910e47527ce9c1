package main

import (
	"regexp"
	"testing"

	"rtm.example/rtm/internal/testutil/rtmtest"
)

func TestThePlanPrintsTheBlocksThePaddingAndTheUpdatesSaved(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	j.WriteModel("vp.npy", 2, func(_, z float64) float64 { return 1500 + 7*z })
	const mesh = `\nMesh +[\d,]+ cells in the largest shot, of which [1-9]\d% are padding; `
	for spacing, want := range map[string]string{
		"model": mesh + `it is propagated on the grid itself\nImage `,
		// The blocks reach from the top of the model to its bottom, and no further.
		"auto": mesh + `[2-9]\.\d times fewer updates than on the grid\n` +
			`  block 1 +rows at z = 0 to \d+ m: \d+ × \d+ cells with padding, 8\.7 m wide and 7\.5 to [\d.]+ m thick\n` +
			`  block 2 +rows at z = \d+ to 2000 m: \d+ × \d+ cells with padding, [\d.]+ m wide and [\d.]+ to [\d.]+ m thick\nImage `,
	} {
		command := alone(t, append([]string{"plan"}, arguments("model.spacing=[10, 50]", "propagation.spacing="+spacing)...)...)
		command.Dir = j.Dir
		printed, err := command.Output()
		rtmtest.Must(t, err)
		if !regexp.MustCompile(want).Match(printed) {
			t.Errorf("with the spacing %q the plan is\n%s\nwant it to match %s", spacing, printed, want)
		}
	}
}
