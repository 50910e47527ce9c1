package target

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/agnivade/levenshtein"

	"rtm.example/rtm/internal/sys/bounded"
)

// Find returns the named target of a file. If file is "", it reads rtm/targets.toml in the user's
// configuration folder. The name may be "" if the file has only one target.
func Find(file, name string) (Target, error) {
	if file == "" {
		folder, err := os.UserConfigDir()
		if err != nil {
			return Target{}, fmt.Errorf("%w; name the targets' file with -targets", err)
		}
		file = filepath.Join(folder, "rtm", "targets.toml")
	}
	all, err := load(file)
	if err != nil {
		return Target{}, err
	}
	names := slices.Sorted(maps.Keys(all))
	if name == "" && len(names) == 1 {
		name = names[0]
	}
	if t, ok := all[name]; ok {
		return t, nil
	}
	list := strings.Join(names, ", ")
	if name == "" {
		return Target{}, fmt.Errorf("-target is missing; %s has %s", file, list)
	}
	return Target{}, fmt.Errorf("%s has no target %q; did you mean %q? It has %s",
		file, name, nearest(name, names), list)
}

// load reads and checks every target of a file, which must have at least one.
func load(file string) (map[string]Target, error) {
	const maxBytes = 4 << 20 // This has room to list 100,000 hosts.
	text, err := bounded.ReadText(file, maxBytes)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf(`cannot read the targets: %w; write that file, with a table such as [here] `+
			`and kind = "local", or name another with -targets`, err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the targets: %w; name a file such as targets.toml with -targets", err)
	}
	all, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return all, nil
}

func parse(text string) (map[string]Target, error) {
	if err := bounded.CheckTOML(text); err != nil {
		return nil, err
	}
	var tables map[string]toml.Primitive
	meta, err := toml.Decode(text, &tables)
	if err != nil {
		return nil, err
	}
	if written, ok := tables["version"]; ok {
		var version any
		if err := meta.PrimitiveDecode(written, &version); err != nil || version != int64(formatVersion) {
			return nil, fmt.Errorf("version is %#v, but this rtm reads version %d; use a newer rtm",
				version, formatVersion)
		}
		delete(tables, "version")
	}
	if len(tables) == 0 {
		return nil, errors.New(`it has no target; add a table such as [here], with kind = "local"`)
	}
	all := map[string]Target{}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		t, err := decodeTarget(&meta, name, tables[name])
		if err != nil {
			return nil, err
		}
		all[name] = t
	}
	return all, nil
}

// decodeTarget decodes and checks one table of the file.
func decodeTarget(meta *toml.MetaData, name string, table toml.Primitive) (Target, error) {
	var value any
	err := meta.PrimitiveDecode(table, &value)
	written, isTable := value.(map[string]any)
	if err != nil || !isTable {
		return Target{}, fmt.Errorf("%s is outside any target; put it under a table such as [here]", name)
	}
	fields := fieldsByKey()
	keys := slices.Sorted(maps.Keys(written))
	for _, key := range keys {
		if _, ok := fields[key]; !ok {
			suggestion := nearest(key, slices.Sorted(maps.Keys(fields)))
			return Target{}, fmt.Errorf("unknown key %s.%s; did you mean %s?", name, key, suggestion)
		}
	}
	t := defaults(name)
	if err := meta.PrimitiveDecode(table, &t); err != nil {
		return Target{}, errors.New(strings.TrimPrefix(err.Error(), "toml: "))
	}
	if !slices.Contains([]string{Local, Hosts, Slurm}, t.Kind) {
		return Target{}, fmt.Errorf(`%s.kind is %q, but must be "local", "hosts" or "slurm"`, name, t.Kind)
	}
	for _, key := range keys {
		if err := t.checkKey(key, fields[key]); err != nil {
			return Target{}, fmt.Errorf("%s.%s %w", name, key, err)
		}
	}
	if err := t.check(); err != nil {
		return Target{}, fmt.Errorf("%s.%w", name, err)
	}
	return t, nil
}

// fieldsByKey maps each key of a target's table to its field of [Target].
func fieldsByKey() map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Target]()) {
		if key := field.Tag.Get("toml"); key != "-" {
			fields[key] = field
		}
	}
	return fields
}

// nearest returns the known name that is the fewest edits away. Completing a prefix is one edit.
func nearest(name string, known []string) string {
	name = fmt.Sprintf("%.64s", name) // The cost of computing a distance grows with the length.
	distance := func(other string) int {
		if strings.HasPrefix(other, name) {
			return 1
		}
		return levenshtein.ComputeDistance(strings.ToLower(name), other)
	}
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}
