package rtm_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/config"
)

// This models two shots in a constant velocity, and migrates them.
func Example() {
	folder, err := os.MkdirTemp("", "rtm-example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	c := config.Default()
	c.Model.VP.Constant, c.Model.Shape, c.Model.Spacing = 2000, []int{61, 41}, []float64{10, 10}
	c.Source.PeakFrequency = 20
	c.Survey = &config.Survey{
		Sources:   config.Array{First: []float64{200, 10}, Step: []float64{200}, Count: []int{2}},
		Receivers: config.Array{First: []float64{0, 10}, Step: []float64{20}, Count: []int{31}},
		Duration:  0.5, Interval: 0.004,
	}
	c.Compute.Device = "cpu"
	c.Output.Shots, c.Output.Image = filepath.Join(folder, "shots.sgy"), filepath.Join(folder, "image.sgy")
	if _, err := rtm.Model(context.Background(), c, rtm.Options{}); err != nil {
		log.Fatal(err)
	}

	c.Survey, c.Data.Files = nil, []string{c.Output.Shots}
	report, err := rtm.Migrate(context.Background(), c, rtm.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.ShotsMigrated, "shots migrated, up to", report.MaxFrequency, "Hz")
	// Output: 2 shots migrated, up to 50 Hz
}
