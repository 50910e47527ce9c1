package result_test

import (
	"bytes"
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

// This adds up where the first rank's time went.
func ExampleParseReport() {
	r, err := result.ParseReport([]byte(`{"version": 1, "counters": {"ranks": [
		{"host": "n1", "seconds": [2, 30, 41, 6, 12, 1, 3, 5, 0]}]}}`))
	if err != nil {
		log.Fatal(err)
	}
	s := r.Counters.Ranks[0].Seconds
	fmt.Println("computing:", s[result.Forward]+s[result.Backward]+s[result.Replay]+s[result.Reduce])
	fmt.Println("files:", s[result.Read]+s[result.Save]+s[result.View])
	fmt.Println("waiting:", s[result.Wait]+s[result.Idle])
	for phase := range result.Phase(result.Phases) {
		if s[phase] > 20 {
			fmt.Println(phase.String(), "took", s[phase], "s")
		}
	}
	// Output:
	// computing: 86
	// files: 3
	// waiting: 11
	// forward took 30 s
	// backward took 41 s
}

// A report that is written can be parsed again.
func ExampleReport_Write() {
	r := result.Report{
		Setup:         result.Setup{Version: result.Version},
		ShotsMigrated: 40,
		Counters:      &result.Counters{Ranks: []result.Rank{{Host: "n1"}}},
	}
	var file bytes.Buffer
	if err := r.Write(&file); err != nil {
		log.Fatal(err)
	}
	parsed, err := result.ParseReport(file.Bytes())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(parsed.ShotsMigrated, "shots on", parsed.Counters.Ranks[0].Host)
	// Output: 40 shots on n1
}

// This reads part of what rtm plan -json prints.
func ExamplePlan() {
	const text = `{"version": 1, "wavefields": [
		{"name": "snapshots", "fits": false, "seconds": 50},
		{"name": "checkpoints", "fits": true, "seconds": 70}]}`
	var plan result.Plan
	if err := json.Unmarshal([]byte(text), &plan); err != nil {
		log.Fatal(err)
	}
	for _, w := range plan.Wavefields {
		fmt.Println(w.Name, w.Fits)
	}
	// Output:
	// snapshots false
	// checkpoints true
}

// This reads part of what rtm bench -json prints.
func ExampleBench() {
	const text = `{"version": 1, "device": "cpu", "order": 8, "gpts": 1.2, "ceiling_gpts": 1.5}`
	var b result.Bench
	if err := json.Unmarshal([]byte(text), &b); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("order %d on the %s reaches %.0f%% of the ceiling\n", b.Order, b.Device, 100*b.GPts/b.CeilingGPts)
	// Output: order 8 on the cpu reaches 80% of the ceiling
}

// This reads part of what rtm tune -json prints.
func ExampleTune() {
	const text = `{"version": 1, "for": "time", "winner": {"cost": 0.88}}`
	var t result.Tune
	if err := json.Unmarshal([]byte(text), &t); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("tuning saves %.0f%% of the %s\n", 100*(1-t.Winner.Cost), t.For)
	// Output: tuning saves 12% of the time
}
