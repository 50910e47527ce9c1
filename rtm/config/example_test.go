package config_test

import (
	"fmt"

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
