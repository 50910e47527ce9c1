package inspect

import (
	"context"
	"runtime"

	"rtm.example/rtm/internal/run/crosscheck"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/rtm/config"
)

// CrossCheck adds the warnings that a run with the configuration c would give or be refused with, from
// comparing the file with the other inputs. A file of shots is compared with the keys. A file of
// the model of c is compared with the rest of it and with all the shots, which takes their index.
func (s *Summary) CrossCheck(ctx context.Context, c config.Config) {
	var doubts []string
	var refusal error
	switch {
	case s.Kind == Shots:
		doubts, refusal = crosscheck.Run(ctx, crosscheck.Inputs{Config: c, Headers: s.Statistics})
	case s.keyIn(c.Model) != "" && c.Check() == nil:
		doubts, refusal = plan.CrossCheck(ctx, c, runtime.GOMAXPROCS(0))
	}
	if refusal != nil {
		doubts = append(doubts, refusal.Error())
	}
	s.addWarnings(doubts)
}
