package comm

import "time"

// An observer is a Comm that records its traffic, as for output.trace. It is told of each
// "broadcast" and "reduce" as it ends, whether on the Comm itself or on a [Subset] of it.
// The other collectives are made of those two.
type observer interface {
	Collective(name string, tag int, began time.Time)
}

// observe reports a collective that has just ended to the observer behind c, if there is one.
func observe(c Comm, name string, tag int, began time.Time) {
	switch c := c.(type) {
	case observer:
		c.Collective(name, tag, began)
	case *subset:
		observe(c.Comm, name, tag, began)
	}
}
