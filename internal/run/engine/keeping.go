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

// keeping is what a run needs in order to write its files safely.
type keeping struct {
	Readers access.Limit // of the results
	State   access.Limit // of the saved shots, which hold all that the results will
	Leases  *lease.Holder
}

// newKeeping has rank 0 find out who may read what a task writes.
func (s *session) newKeeping(ctx context.Context, task plan.Task) (keeping, error) {
	limits, err := fromFirst(ctx, s, func() ([2]access.Limit, error) {
		s.heartbeat.Enter("reading the permissions of the inputs")
		readers := plan.AllowedReaders(task, s.config)
		return [2]access.Limit{readers, readers.And(ResultReaders(task, s.config))}, nil
	})
	return keeping{Readers: limits[0], State: limits[1], Leases: new(lease.Holder)}, err
}

// ResultReaders returns who may read the earlier results that a task will replace.
func ResultReaders(task plan.Task, c config.Config) access.Limit {
	var paths []string
	for _, out := range exclusive(task, c) {
		paths = append(paths, out.Path)
		if out.Folder {
			paths = append(paths, stack.Folder{Dir: out.Path}.Paths()...)
		}
	}
	return access.Of(paths...)
}

// exclusive returns the outputs that two runs may not share.
func exclusive(task plan.Task, c config.Config) []restart.Output {
	o := c.Output
	if task == plan.Model {
		return []restart.Output{{Key: "output.shots", Path: o.Shots}}
	}
	outputs := []restart.Output{{Key: "output.image", Path: o.Image}}
	if o.StackPath() != "" {
		outputs = append(outputs, restart.Output{Key: "output.stack", Path: o.StackPath(), Folder: true})
	}
	if g := c.GathersWanted(); g != nil {
		outputs = append(outputs, restart.Output{Key: "gathers.file", Path: g.File})
	}
	return outputs
}

// Claiming returns how a task takes its folder of saved shots and its outputs.
func Claiming(task plan.Task, c config.Config, discard bool, log func(string)) restart.Options {
	return restart.Options{Discard: discard, Backups: Backups(c, log), Outputs: exclusive(task, c)}
}

func (s *session) claiming(k keeping, task plan.Task) restart.Options {
	o := Claiming(task, s.config, s.DiscardState, s.backups().Log)
	o.Readers, o.Leases = k.State, k.Leases
	return o
}

// Backups returns the policy that output.backups asks for, which spares the configuration's inputs. The log may be nil.
func Backups(c config.Config, log func(string)) backup.Policy {
	inputs := func() []string { return append(plan.InputPaths(c), c.Output.WorkPath()) }
	return backup.Policy{Limited: c.Output.Backups.Limited, Count: c.Output.Backups.Count, Log: log, Inputs: inputs}
}

func (s *session) backups() backup.Policy {
	return Backups(s.config, func(line string) { s.say("%s", line) })
}

// replacing returns how this command replaces earlier results, given who may read its sources.
func (s *session) replacing(sources access.Limit) atomicfile.Options {
	return atomicfile.Options{Backups: s.backups(), Sources: sources}
}

// sayIfPrivate explains why not everyone may read a new result, if its sources are the reason.
func (s *session) sayIfPrivate(sources access.Limit, result string) {
	if sources.Restricts(result) {
		s.say("only those who may read the inputs may read %s and the files written with it; to share them, use chmod", result)
	}
}

func (s *session) sayAll(lines []string) {
	for _, line := range lines {
		s.say("%s", line)
	}
}
