package engine

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/run/restart"
)

func TestRanksAgreeOnTheLowestRanksError(t *testing.T) {
	input := Refusal(errors.New("bad"))
	stopped := portableError{Text: "halt", Stopped: true}
	changed := Refusal(restart.CannotResume(errors.New("changed")))
	failure := errors.New("broke")
	for _, c := range []struct {
		errs  []error
		text  string
		kinds []error
	}{
		{[]error{nil, nil, nil}, "", nil},
		{[]error{stopped, input, nil}, "halt", []error{ErrStopped}},
		{[]error{nil, nil, nil, input, failure}, "rank 3: bad", []error{ErrInput}},
		{[]error{nil, failure, input}, "rank 1: broke", nil},
		{[]error{nil, changed, input}, "rank 1: changed", []error{ErrInput, restart.ErrCannotResume}},
	} {
		var ranks sync.WaitGroup
		for rank, world := range comm.Local(len(c.errs)) {
			ranks.Go(func() {
				err := Agree(t.Context(), world, c.errs[rank])
				if (err == nil) != (c.text == "") || err != nil && err.Error() != c.text {
					t.Errorf("of %v, rank %d got %#v, want %q", c.errs, rank, err, c.text)
				}
				for _, kind := range []error{ErrInput, ErrStopped, restart.ErrCannotResume} {
					if got := errors.Is(err, kind); got != slices.Contains(c.kinds, kind) {
						t.Errorf("of %v, rank %d got %#v, whose match with %q is %t", c.errs, rank, err, kind, got)
					}
				}
			})
		}
		ranks.Wait()
	}
}
