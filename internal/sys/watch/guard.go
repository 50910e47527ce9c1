package watch

import (
	"fmt"
	"os"
	"sync"
	"time"

	"rtm.example/rtm/comm/mpi"
)

// Guard calls fail unless done is called within the timeout. It sends no
// messages, so it can cover the starting and finalising of MPI itself. Those
// block all ranks alike, so ranks other than 0 wait a little longer, and the user
// sees one message if fail ends the job. A timeout of zero or less turns it off.
func Guard(timeout time.Duration, phase string, fail func(error)) (done func()) {
	if timeout <= 0 {
		return func() {}
	}
	rank, _, _ := mpi.Launched()
	finished := make(chan struct{})
	go func() {
		ticker := time.NewTicker(tick(timeout))
		defer ticker.Stop()
		for waited := time.Duration(0); waited-timeout < grace(rank, timeout); waited += tick(timeout) {
			select {
			case <-finished:
				return
			case <-ticker.C:
			}
		}
		host, _ := os.Hostname()
		fail(fmt.Errorf("rank %d on host %s did not get through phase %q in %v (compute.timeout). "+
			"Check that every rank is running and that all hosts can reach each other, or raise compute.timeout", rank, host, phase, timeout))
	}()
	return sync.OnceFunc(func() { close(finished) })
}
