package report

import (
	"fmt"
	"testing"

	"rtm.example/rtm/rtm/result"
)

// reply is a rank that sends twice and is then answered.
func reply() result.Shape {
	send, receive := result.Step{Kind: "send", Peer: 1}, result.Step{Kind: "receive"}
	return result.Shape{
		Rows: []result.Row{
			{Rank: 0, Alike: 1, Steps: []result.Step{{Kind: "send", Peer: 7}, send, {Kind: "receive", Peer: 1}}},
			{Rank: 1, Alike: 1, Steps: []result.Step{receive, {Kind: "send"}}},
		},
		Arrows: []result.Arrow{{From: [2]int{1, 1}, To: [2]int{0, 2}}, {From: [2]int{0, 1}, To: [2]int{1, 0}}},
	}
}

func TestNoMessageIsDrawnArrivingBeforeItLeaves(t *testing.T) {
	if columns, n := assignColumns(reply()); fmt.Sprint(columns, n) != "[[0 1 2] [1 2]] 3" {
		t.Errorf("the steps are in columns %v of %d", columns, n)
	}
}

func TestReceivesPostedFirstAreStillPlaced(t *testing.T) {
	steps := []result.Step{{Kind: "receive"}, {Kind: "send"}}
	s := result.Shape{
		Rows:   []result.Row{{Steps: steps}, {Steps: steps}},
		Arrows: []result.Arrow{{From: [2]int{0, 1}, To: [2]int{1, 0}}, {From: [2]int{1, 1}, To: [2]int{0, 0}}},
	}
	if columns, n := assignColumns(s); fmt.Sprint(columns, n) != "[[0 1] [1 2]] 3" {
		t.Errorf("the steps are in columns %v of %d", columns, n)
	}
}
