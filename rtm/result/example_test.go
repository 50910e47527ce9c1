package result_test

import (
	"encoding/json"
	"fmt"
	"log"

	"rtm.example/rtm/rtm/result"
)

// This reads part of a run report, such as image.report.json.
func Example() {
	const text = `{"version": 1, "shots": 40, "shots_migrated": 9, "shots_resumed": 30,
		"shots_failed": [{"number": 117, "reason": "its file is truncated"}]}`
	var r result.Report
	if err := json.Unmarshal([]byte(text), &r); err != nil || r.Version != result.Version {
		log.Fatalf("a report of version %d: %v", r.Version, err)
	}
	fmt.Println(r.ShotsMigrated+r.ShotsResumed, "of", r.Shots, "shots are in the image")
	for _, f := range r.ShotsFailed {
		fmt.Printf("shot %d: %s\n", f.Number, f.Reason)
	}
	// Output:
	// 39 of 40 shots are in the image
	// shot 117: its file is truncated
}
