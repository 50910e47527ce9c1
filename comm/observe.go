package comm

import "time"

// An Observer is a Comm that is told of each "broadcast" and "reduce" as it ends, on
// the Comm itself or on a [Subset] of it. The other collectives are made of these two.
type Observer interface {
	Collective(name string, tag int, began time.Time)
}

func observe(c Comm, name string, tag int, began time.Time) {
	switch c := c.(type) {
	case Observer:
		c.Collective(name, tag, began)
	case *subset:
		observe(c.Comm, name, tag, began)
	}
}
