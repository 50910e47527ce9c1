package volume

import "fmt"

// checkDepths refuses a model whose columns are too long, since a column is always held in memory whole.
func checkDepths(samples int) error {
	const mostDepths = 10_000_000
	if samples > mostDepths {
		return fmt.Errorf("it has %d samples in depth, and a model may have %d; check that the file is a model, with z as its fastest axis",
			samples, mostDepths)
	}
	return nil
}
