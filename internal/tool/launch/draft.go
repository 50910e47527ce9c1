package launch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/run/restart"
	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/tool/launch/shell"
	"rtm.example/rtm/internal/tool/launch/sizing"
	"rtm.example/rtm/internal/tool/launch/target"
	"rtm.example/rtm/rtm/config"
)

// A Request asks for a migration on a target.
type Request struct {
	File         string   // run.toml
	Sets         []string // its overrides
	Target       target.Target
	Deadline     time.Duration     // 0 for none
	DiscardState bool              // once, before the job is queued
	Log          func(line string) // is told of backups; may be nil
}

// A Draft is a job that is checked and sized, but not submitted.
type Draft struct {
	Job          *Job
	Size         sizing.Size
	Shots, Saved int // in all, and known to be saved already
	Warnings     []string
	Script       string

	request Request
	config  config.Config
	plan    *plan.Plan
	paths   paths
	readers access.Limit // of the inputs, and of the results that the job will replace
	self    string       // this program, if the job runs it
}

// Prepare checks the inputs, sizes the job and writes its script. It changes nothing, and does not reach the target.
func Prepare(ctx context.Context, r Request) (_ *Draft, err error) {
	d, t := &Draft{request: r}, r.Target
	if d.config, err = config.Load(r.File, r.Sets); err != nil {
		return nil, err
	}
	if err := d.makePlan(ctx); err != nil {
		return nil, err
	}
	if d.Size, err = sizing.Choose(ctx, d.plan, d.config.Compute, t, r.Deadline); err != nil {
		return nil, err
	}
	d.Shots, d.Saved, d.Warnings, d.paths = len(d.plan.Survey.Shots), len(d.plan.Resumed), d.plan.Summary.Warnings, pathsOf(d.config)
	d.Job = &Job{
		Version: recordVersion, Host: shell.Host{SSH: t.SSH, Options: t.SSHOptions}, Target: t.Name, Kind: t.Kind, Root: t.Folder,
		Outputs: d.paths.results(d.config), Nodes: d.Size.Nodes, Ranks: d.Size.Ranks,
	}
	d.Job.Name, d.Job.Folder = identify(d.config.Output.Image)
	if backups := d.config.Output.Backups; backups.Limited {
		d.Job.Backups = &backups.Count
	}
	d.readers = plan.Readers(plan.Migrate, d.config).And(engine.ResultReaders(plan.Migrate, d.config))
	if t.Binary == "" && t.Container == "" {
		if d.self, err = os.Executable(); err != nil {
			return nil, fmt.Errorf("%w; set %s.binary", err, t.Name)
		}
	}
	d.Script, err = d.script()
	return d, err
}

// makePlan plans the shots that are left. A remote work folder is out of sight, so there all count.
func (d *Draft) makePlan(ctx context.Context) (err error) {
	task, work := plan.Migrate, d.config.Output.WorkPath()
	if d.config.Survey != nil {
		task = plan.Preview // a survey can be sized before it is shot; Submit refuses it
	}
	if d.plan, err = plan.Make(ctx, task, d.config, runtime.GOMAXPROCS(0)); err != nil || d.request.DiscardState || d.request.Target.SSH != "" {
		return err
	}
	saved, err := restart.Inspect(work, d.plan.Manifest)
	if err == nil {
		d.plan.Resumed, err = d.plan.Stacked(saved, work)
	}
	return err
}

// privateLog reports whether only the user may read the job's folder. Its log can quote the target's setup and environment.
func (d *Draft) privateLog() bool {
	t := d.request.Target
	return len(t.Setup) > 0 || len(t.Environment) > 0
}

// privateResults reports whether only the user may read what the job writes. A job on this machine sees the
// permissions of the user's files by itself, but groups and private folders here mean nothing on another.
func (d *Draft) privateResults() bool { return d.Job.SSH != "" && !d.readers.Public() }

// command returns the folder where the job runs, and its rtm command.
// Over ssh, a -set for each path points it at the copy.
func (d *Draft) command() (folder string, words []string, err error) {
	j, file, sets := d.Job, d.config.File, d.request.Sets
	if folder = filepath.Dir(file); len(sets) > 0 { // their relative paths start at the current folder
		if folder, err = os.Getwd(); err != nil {
			return "", nil, err
		}
	}
	if j.SSH != "" {
		folder, file = j.file(""), j.file(configFile)
		links := strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", `\`, `\\`).Replace(j.file(shotsDir)) + "/*"
		sets = append(slices.Clone(sets), assignment("data.files", links))
		for _, n := range slices.Concat(d.paths.inputs, d.paths.outputs) {
			sets = append(sets, assignment(n.key, j.there(n.path)))
		}
		if _, err := config.Load(d.config.File, sets); err != nil && d.config.Survey == nil {
			return "", nil, fmt.Errorf("a path cannot be used on %s: %w", j.SSH, err)
		}
	}
	words = []string{cmp.Or(d.request.Target.Binary, "rtm"), "-config", file}
	if d.self != "" {
		words[0] = j.there(d.self)
	}
	for _, set := range sets {
		words = append(words, "-set", set)
	}
	return folder, words, nil
}

// assignment returns the value for -set that gives a key a text. A JSON string is a TOML string too.
func assignment(key, text string) string {
	quoted, _ := json.Marshal(text)
	return key + "=" + string(quoted)
}
