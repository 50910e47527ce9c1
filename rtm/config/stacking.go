package config

import (
	"cmp"
	"maps"
	"slices"
)

// Wrote reports whether a file or a "table.key=value" gave a key, even if with its default value.
func (c Config) Wrote(key string) bool { return slices.Contains(c.written, key) }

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
