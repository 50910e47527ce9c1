package watch

import (
	"fmt"
	"os"
	"sync"
	"time"

	"rtm.example/rtm/comm/mpi"
)

// Guard calls fail unless done is called within the timeout. A timeout of zero or less turns it off.
//
// Unlike [Start] it sends no messages, so it can cover the start and the end of MPI itself. Those
// block all ranks alike. Ranks other than 0 therefore wait a little longer, so that the user sees
// only one message if fail ends the job.
func Guard(timeout time.Duration, phase string, fail func(error)) (done func()) {
	if timeout <= 0 {
		return func() {}
	}
	rank, _, _ := mpi.Launched()
	tick := tickInterval(timeout)
	grace := gracePeriod(rank, timeout)
	finished := make(chan struct{})
	go func() {
		ticker := time.NewTicker(tick)
		defer ticker.Stop()
		for waited := time.Duration(0); waited-timeout < grace; waited += tick {
			select {
			case <-finished:
				return
			case <-ticker.C:
			}
		}
		host, _ := os.Hostname()
		fail(fmt.Errorf("rank %d on host %s did not get through phase %q in %v (compute.timeout). "+
			"Check that every rank is running and that all hosts can reach each other, "+
			"or raise compute.timeout", rank, host, phase, timeout))
	}()
	return sync.OnceFunc(func() { close(finished) })
}
