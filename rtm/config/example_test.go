package config_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"rtm.example/rtm/rtm/config"
)

func Example() {
	c := config.Default()
	c.Model.VP.Path = "vp.sgy"
	c.Data.Files = []string{"shots/*.sgy"}
	c.Source.PeakFrequency = 12
	c.Output.Image = "out/line7.sgy"
	fmt.Println(c.Check(), c.Output.ReportPath())

	c.Propagation.Order = 6
	fmt.Println(c.Check())
	// Output:
	// <nil> out/line7.report.json
	// propagation.order is 6, but must be 4, 8, 12 or 16
}

// This loads a file, and overrides one key as the -set flag does.
func ExampleLoad() {
	folder, err := os.MkdirTemp("", "config")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "run.toml")
	const text = `
		model.vp = "vp.sgy"
		source.peak_frequency = 12
		data = { files = ["nodes.sgy"], receiver_depth = "water-depth" }`
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		log.Fatal(err)
	}

	c, err := config.Load(path, []string{"propagation.order=12"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Source.Wavelet == config.Ricker, c.Propagation.Order, c.Data.ReceiverDepth.String())
	fmt.Println(c.Written())
	// Output:
	// true 12 water-depth
	// [data.files data.receiver_depth model.vp source.peak_frequency propagation.order]
}

// This lists the files that a run reads. Relative paths start at the folder of run.toml.
func ExampleParse() {
	c, err := config.Parse("/survey/run.toml", `
		model = { vp = "vp.npy", axes = { vp = "z,x" } }
		source.wavelet = "signature.su"
		data.files = ["shots/*.sgy"]`, nil)
	if err != nil {
		log.Fatal(err)
	}
	for key, path := range c.Model.Files() {
		fmt.Println(key, path, c.Model.Axes.Of(key))
	}
	fmt.Println(c.Source.File(), c.Data.Files)
	// Output:
	// model.vp /survey/vp.npy z,x
	// /survey/signature.su [/survey/shots/*.sgy]
}

// This sets up a land survey with an Ormsby wavelet, and takes its topography from the receivers.
func ExampleDefault() {
	c := config.Default()
	c.Model.VP.Path = "vp.sgy"
	c.Model.Surface = config.Stations
	c.Data.Files = []string{"shots/*.sgy"}
	c.Source.Wavelet = config.Ormsby
	c.Source.Corners = []float64{3, 6, 25, 30}
	fmt.Println(c.Check(), "with the Laplacian:", c.Imaging.WithLaplacian())
	// Output: <nil> with the Laplacian: true
}

// This finds the files and folders that a run writes.
func ExampleOutput() {
	o := config.Output{Image: "line7.sgy", Shots: "shots.sgy", Snapshots: []float64{0.5}}
	fmt.Println(o.PicturePath(), o.StackPath(), o.SnapshotPath())
	fmt.Println(o.WorkPath(), o.ShotsWorkPath())
	// Output:
	// line7.png line7.stack line7.snapshots
	// line7.work shots.sgy.work
}

// An empty table asks for the default gathers.
func ExampleConfig_GathersWanted() {
	c := config.Default()
	c.Output.Image = "out/line7.sgy"
	c.Gathers = &config.Gathers{}
	g := c.GathersWanted()
	fmt.Println(g.Kind, g.Bins, g.File, g.PicturePath())
	// Output: angle [0 60 4] out/line7.gathers.sgy out/line7.gathers.png
}

// Summing saved stacks needs no model, traces or wavelet.
func ExampleForStack() {
	c, err := config.ForStack([]string{"output.image=/survey/sum.sgy"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Output.Image, c.CheckForStack())
	fmt.Println(c.Check())
	// Output:
	// /survey/sum.sgy <nil>
	// model.vp is missing; give a file's path, or a number above 0 for a constant
}
