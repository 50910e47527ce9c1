package target

import (
	"errors"
	"fmt"
	"math"
	"path"
	"reflect"
	"regexp"
	"strings"
	"time"
	"unicode"
)

// MaxRanks is the upper limit of every count in a target.
const MaxRanks = 1 << 20

var (
	// hostName matches no text that ssh could take for an option, or rsync for a path.
	hostName     = regexp.MustCompile(`^\w[\w.@%+-]*$`)
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// checkKey checks the value of one key that the file sets. The text of its error follows the key.
func (t Target) checkKey(key string, field reflect.StructField) error {
	if kinds := field.Tag.Get("for"); kinds != "" && !strings.Contains(kinds, t.Kind) {
		return fmt.Errorf("has no meaning for kind = %q; remove it", t.Kind)
	}
	var words []string
	switch value := reflect.ValueOf(t).FieldByIndex(field.Index).Interface().(type) {
	case int:
		if value < 0 || value == 0 && key != "gpus_per_node" || value > MaxRanks {
			return fmt.Errorf("is %d, but must be from 1 to %d", value, MaxRanks)
		}
	case float64:
		if value < 0 || math.IsNaN(value) || math.IsInf(value, 0) {
			return fmt.Errorf("is %g, but must be 0 or more", value)
		}
	case string:
		words = []string{value}
	case []string:
		words = value
	}
	for _, word := range words {
		if key != "setup" && strings.ContainsFunc(word, unicode.IsControl) {
			return fmt.Errorf("holds %q; write it on one line, without control characters", word)
		}
	}
	return nil
}

// check checks that the keys agree with each other. The text of its error begins with a key.
func (t Target) check() error {
	for _, check := range []func() error{t.checkSSH, t.checkContainer, t.checkResources, t.checkNames} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (t Target) checkSSH() error {
	switch {
	case t.SSH == "" && (t.Folder != "" || t.SSHOptions != nil):
		return errors.New("ssh is missing; without it the job uses its files where they are, " +
			"so remove folder and ssh_options")
	case t.SSH == "":
		return nil
	case !hostName.MatchString(t.SSH):
		return fmt.Errorf(`ssh is %q, but must be "host" or "user@host"; a port goes in ssh_options`, t.SSH)
	case !path.IsAbs(t.Folder) || path.Clean(t.Folder) == "/":
		return fmt.Errorf(`folder is %q, but must be the absolute path of a folder for rtm on %s, `+
			`such as "/scratch/me/rtm"`, t.Folder, t.SSH)
	}
	return nil
}

func (t Target) checkContainer() error {
	switch {
	case t.Container == "" && (t.Binds != nil || t.ContainerOptions != nil):
		return errors.New("container is missing; name the image, or remove binds and container_options")
	case t.Container != "" && !path.IsAbs(t.Container) && !strings.Contains(t.Container, "://"):
		return fmt.Errorf("container is %q, but must be the image's absolute path on the target", t.Container)
	}
	return nil
}

// checkResources checks the keys that say where the ranks start, and for how long they may run.
func (t Target) checkResources() error {
	switch {
	case t.Kind == Hosts && len(t.Hosts) == 0:
		return errors.New(`hosts is missing; list them, as in ["n1", "n2"]`)
	case t.Launcher == "":
		return errors.New(`launcher is empty; name a program such as "mpirun"`)
	case t.Shared && (t.CoresPerNode == 0 || t.MemoryPerNode == 0):
		return errors.New("shared needs cores_per_node and memory_per_node, to know how much of a node to ask for")
	case t.SaveBefore.Duration > 18*time.Hour: // Slurm stores the seconds in 16 bits.
		return fmt.Errorf("save_before is %v, but Slurm allows 18h at most", t.SaveBefore)
	case t.TimeLimit.Duration < t.SaveBefore.Duration+2*time.Minute: // Slurm may signal a minute early.
		return fmt.Errorf("time_limit is %v, which leaves no time to work; make it 2m or more above save_before, %v",
			t.TimeLimit, t.SaveBefore)
	}
	return nil
}

// checkNames checks the names of programs, hosts, variables and options that go into the script.
func (t Target) checkNames() error {
	for key, program := range map[string]string{"binary": t.Binary, "launcher": t.Launcher} {
		if strings.Contains(program, "/") && !path.IsAbs(program) {
			return fmt.Errorf("%s is %q, but must be an absolute path, or a name on PATH", key, program)
		}
	}
	listed := map[string]bool{}
	for _, host := range t.Hosts {
		if !hostName.MatchString(host) || listed[host] {
			return fmt.Errorf("hosts holds %q; name each host once, and give its ranks in ranks_per_node", host)
		}
		listed[host] = true
	}
	for name := range t.Environment {
		if !variableName.MatchString(name) {
			return fmt.Errorf("environment has %q, but a variable's name is letters, digits and _", name)
		}
	}
	for _, option := range t.SbatchOptions {
		if !strings.HasPrefix(option, "-") {
			return fmt.Errorf(`sbatch_options holds %q; write each as one word, such as "--reservation=night"`, option)
		}
	}
	return nil
}
