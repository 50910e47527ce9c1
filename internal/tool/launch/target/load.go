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

// Find returns the named target of a file, or of rtm/targets.toml in the user's configuration folder if file is "".
// The name may be "" where the file has one target.
func Find(file, name string) (Target, error) {
	if file == "" {
		folder, err := os.UserConfigDir()
		if err != nil {
			return Target{}, fmt.Errorf("%w; name the targets' file with -targets", err)
		}
		file = filepath.Join(folder, "rtm", "targets.toml")
	}
	all, err := Load(file)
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
	if name == "" {
		return Target{}, fmt.Errorf("-target is missing; %s has %s", file, strings.Join(names, ", "))
	}
	return Target{}, fmt.Errorf("%s has no target %q; did you mean %q? It has %s", file, name, nearest(name, names), strings.Join(names, ", "))
}

// largestFile is the most bytes of a targets' file: room to list 100,000 hosts.
const largestFile = 4 << 20

// Load reads and checks every target of a file. There is at least one.
func Load(file string) (map[string]Target, error) {
	text, err := bounded.ReadText(file, largestFile)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the targets: %w; name a file such as targets.toml with -targets", err)
	}
	if err != nil {
		return nil, fmt.Errorf(`cannot read the targets: %w; write that file, with a table such as [here] and kind = "local", or name another with -targets`, err)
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
		if err := meta.PrimitiveDecode(written, &version); err != nil || version != int64(Version) {
			return nil, fmt.Errorf("version is %#v, but this rtm reads version %d; use a newer rtm", version, Version)
		}
		delete(tables, "version")
	}
	all := map[string]Target{}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		if all[name], err = decode(&meta, name, tables[name]); err != nil {
			return nil, err
		}
	}
	if len(all) == 0 {
		return nil, errors.New(`it has no target; add a table such as [here], with kind = "local"`)
	}
	return all, nil
}

func decode(meta *toml.MetaData, name string, table toml.Primitive) (Target, error) {
	var value any
	err := meta.PrimitiveDecode(table, &value)
	written, ok := value.(map[string]any)
	if err != nil || !ok {
		return Target{}, fmt.Errorf("%s is outside any target; put it under a table such as [here]", name)
	}
	t, known := defaults(name), map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Target]())[1:] {
		known[field.Tag.Get("toml")] = field
	}
	keys := slices.Sorted(maps.Keys(written))
	for _, key := range keys {
		if _, ok := known[key]; !ok {
			return t, fmt.Errorf("unknown key %s.%s; did you mean %s?", name, key, nearest(key, slices.Sorted(maps.Keys(known))))
		}
	}
	if err := meta.PrimitiveDecode(table, &t); err != nil {
		return t, errors.New(strings.TrimPrefix(err.Error(), "toml: "))
	}
	if !slices.Contains([]string{Local, Hosts, Slurm}, t.Kind) {
		return t, fmt.Errorf(`%s.kind is %q, but must be "local", "hosts" or "slurm"`, name, t.Kind)
	}
	for _, key := range keys {
		if err := t.checkKey(key, known[key]); err != nil {
			return t, fmt.Errorf("%s.%s %w", name, key, err)
		}
	}
	if err := t.check(); err != nil {
		return t, fmt.Errorf("%s.%w", name, err)
	}
	return t, nil
}

// nearest returns the known name that is fewest edits away, where an abbreviation counts as one.
func nearest(name string, known []string) string {
	name = fmt.Sprintf("%.64s", name) // the cost of a distance grows with the length
	distance := func(other string) int {
		if strings.HasPrefix(other, name) {
			return 1
		}
		return levenshtein.ComputeDistance(strings.ToLower(name), other)
	}
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}
