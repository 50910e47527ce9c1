package engine

import (
	"context"

	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/run/restart"
	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/sys/lease"
	"rtm.example/rtm/rtm/config"
)

// A filePolicy says who may read the files that a run writes, and holds the leases that keep other
// runs from writing the same ones.
type filePolicy struct {
	// resultReaders limits the results to those who may read the inputs.
	resultReaders access.Limit
	// stateReaders limits the saved shots. They hold all that the new results will, so they are
	// also no more readable than the earlier results.
	stateReaders access.Limit
	leases       *lease.Holder
}

// newFilePolicy has rank 0 find out who may read what a task writes. Every rank must call it.
func (s *session) newFilePolicy(ctx context.Context, task plan.Task) (filePolicy, error) {
	type readers struct{ Results, State access.Limit }
	r, err := onRankZero(ctx, s, func() (readers, error) {
		s.heartbeat.Enter("reading the permissions of the inputs")
		ofInputs := plan.AllowedReaders(task, s.config)
		return readers{Results: ofInputs, State: ofInputs.And(ResultReaders(task, s.config))}, nil
	})
	return filePolicy{resultReaders: r.Results, stateReaders: r.State, leases: new(lease.Holder)}, err
}

// ResultReaders returns who may read the earlier results that a task will replace.
func ResultReaders(task plan.Task, c config.Config) access.Limit {
	var paths []string
	for _, out := range exclusiveOutputs(task, c) {
		paths = append(paths, out.Path)
		if out.Folder {
			paths = append(paths, stack.Folder{Dir: out.Path}.Paths()...)
		}
	}
	return access.Of(paths...)
}

// exclusiveOutputs returns the outputs of a task that two runs may not share, the main one first.
func exclusiveOutputs(task plan.Task, c config.Config) []restart.Output {
	out := c.Output
	if task == plan.Model {
		return []restart.Output{{Key: "output.shots", Path: out.Shots}}
	}
	outputs := []restart.Output{{Key: "output.image", Path: out.Image}}
	if out.StackPath() != "" {
		outputs = append(outputs, restart.Output{Key: "output.stack", Path: out.StackPath(), Folder: true})
	}
	if gathers := c.GathersWanted(); gathers != nil {
		outputs = append(outputs, restart.Output{Key: "gathers.file", Path: gathers.File})
	}
	return outputs
}

// Claiming returns the options with which a task claims its work folder and its outputs.
// If discard is set, the claim moves any saved shots to a backup. The log may be nil.
func Claiming(task plan.Task, c config.Config, discard bool, log func(string)) restart.Options {
	return restart.Options{Discard: discard, Backups: Backups(c, log), Outputs: exclusiveOutputs(task, c)}
}

// claimOptions is [Claiming] for this session, with the readers and leases of a policy.
func (s *session) claimOptions(task plan.Task, files filePolicy) restart.Options {
	options := Claiming(task, s.config, s.DiscardState, s.log)
	options.Readers = files.stateReaders
	options.Leases = files.leases
	return options
}

// Backups returns the backup policy that output.backups asks for. It never removes a backup that
// the configuration uses as an input. The log may be nil.
func Backups(c config.Config, log func(string)) backup.Policy {
	return backup.Policy{
		Limited: c.Output.Backups.Limited,
		Count:   c.Output.Backups.Count,
		Log:     log,
		Inputs:  func() []string { return append(plan.InputPaths(c), c.Output.WorkPath()) },
	}
}

func (s *session) backupPolicy() backup.Policy { return Backups(s.config, s.log) }

// replaceOptions returns how new files replace earlier ones, given who may read their sources.
func (s *session) replaceOptions(sources access.Limit) atomicfile.Options {
	return atomicfile.Options{Backups: s.backupPolicy(), Sources: sources}
}

// logIfRestricted explains why not everyone may read a new result, if its sources are the reason.
func (s *session) logIfRestricted(sources access.Limit, path string) {
	if sources.Restricts(path) {
		s.logf("only those who may read the inputs may read %s and the files written with it; "+
			"to share them, use chmod", path)
	}
}
