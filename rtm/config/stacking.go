package config

import (
	"cmp"
	"maps"
	"slices"
)

// Written returns the keys that a file or a "table.key=value" gave, even if with their default values.
func (c Config) Written() []string { return slices.Clone(c.written) }

// noteWritten records the keys of some decoded tables.
func (c *Config) noteWritten(tables any) {
	all, _ := tables.(map[string]any)
	for _, table := range slices.Sorted(maps.Keys(all)) {
		keys, _ := all[table].(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(keys)) {
			c.written = append(c.written, join(table, name))
		}
	}
}

// CheckForStack is [Config.Check] for summing stacks, which needs no model, traces or wavelet.
// A configuration that names a model must be whole.
func (c Config) CheckForStack() error {
	if c.Model.VP != (Property{}) {
		return c.Check()
	}
	return cmp.Or(c.Data.check(), c.Data.checkConditioning(), c.checkTrial(), c.checkTraces(), c.Propagation.check(),
		c.Imaging.check(), c.Compute.check(), c.Output.check(), c.GathersWanted().check(), c.checkAxes())
}
