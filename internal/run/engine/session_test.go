package engine

import (
	"errors"
	"sync"
	"testing"

	"rtm.example/rtm/comm"
)

func TestRanksAgreeOnTheLowestRanksError(t *testing.T) {
	input, stopped, failure := Refusal(errors.New("bad")), ending{Text: "halt", Stopped: true}, errors.New("broke")
	for _, c := range []struct {
		errs           []error
		want           string
		input, stopped bool
	}{
		{[]error{nil, nil, nil}, "", false, false},
		{[]error{stopped, input, nil}, "halt", false, true},
		{[]error{nil, nil, nil, input, failure}, "rank 3: bad", true, false},
		{[]error{nil, failure, input}, "rank 1: broke", false, false},
	} {
		var ranks sync.WaitGroup
		for rank, world := range comm.Local(len(c.errs)) {
			ranks.Go(func() {
				err := Agree(t.Context(), world, c.errs[rank])
				if (err == nil) != (c.want == "") || err != nil && err.Error() != c.want || errors.Is(err, ErrInput) != c.input || errors.Is(err, ErrStopped) != c.stopped {
					t.Errorf("of %v, rank %d got %#v", c.errs, rank, err)
				}
			})
		}
		ranks.Wait()
	}
}
