package launch

import (
	_ "embed"
	"encoding/csv"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"

	"rtm.example/rtm/internal/tool/launch/shell"
	"rtm.example/rtm/internal/tool/launch/target"
)

//go:embed job.sh.tmpl
var scriptTemplate string

func (d *Draft) script() (string, error) {
	folder, command, err := d.command()
	if err != nil {
		return "", err
	}
	j, t := d.Job, d.request.Target
	written := slices.Concat(j.Outputs, []string{j.Folder, d.config.Output.WorkPath()})
	made := []string{j.file("")}
	for _, file := range written {
		if dir := j.there(filepath.Dir(file)); !slices.Contains(made, dir) && dir != filepath.Dir(made[0]) {
			made = append(made, dir)
		}
	}
	var text strings.Builder
	functions := template.FuncMap{"word": shell.Words, "words": func(words []string) string { return shell.Words(words...) }}
	err = template.Must(template.New(scriptFile).Funcs(functions).Parse(scriptTemplate)).Execute(&text, map[string]any{
		"Target": t, "Slurm": t.Kind == target.Slurm, "Directives": d.directives(), "Spread": d.Size.Ranks < 2*d.Size.Nodes,
		"Job": j.file(""), "Made": made[1:], "Work": j.there(d.config.Output.WorkPath()), "Folder": folder,
		"Log": logFile, "Status": statusFile, "Saves": savesFile, "Cancel": cancelFile,
		"PrivateLog": d.privateLog(), "PrivateResults": d.privateResults(), "Forwarded": strings.Join(d.forwarded(), ";"),
		"Hosts": d.slots(), "Launcher": d.launcher(command[0]), "Container": d.container(written, folder), "Command": command,
	})
	return text.String(), err
}

// directives returns the #SBATCH options, quoted as sbatch reads them: like a shell, but with \ an escape inside quotes too.
func (d *Draft) directives() []string {
	t, s := d.request.Target, d.Size
	var all []string
	add := func(option string, value any) {
		if text := fmt.Sprint(value); text != "" {
			all = append(all, "--"+option+"="+text)
		}
	}
	add("job-name", d.Job.queueName())
	add("partition", t.Partition)
	add("account", t.Account)
	add("qos", t.QOS)
	add("constraint", t.Constraint)
	add("nodes", s.Nodes)
	add("ntasks", s.Ranks)
	if s.Ranks == s.Nodes*s.RanksPerNode {
		add("ntasks-per-node", s.RanksPerNode)
	}
	if t.CoresPerNode > 0 {
		add("cpus-per-task", max(t.CoresPerNode/s.RanksPerNode, 1))
	}
	if s.GPUs > 0 {
		add("gres", fmt.Sprint("gpu:", s.GPUs))
	}
	if t.Shared {
		add("mem", fmt.Sprint(t.MemoryPerNode>>20, "M"))
	} else {
		all = append(all, "--exclusive", "--mem=0")
	}
	add("time", clock(s.Wall(t)))
	if count, wait := s.Switches(t); s.Nodes > 1 {
		add("switches", fmt.Sprint(count, "@", clock(wait)))
	}
	add("signal", fmt.Sprint("B:USR1@", int(t.SaveBefore.Seconds())))
	log := strings.ReplaceAll(d.Job.file(logFile), "%", "%%")
	if strings.ContainsAny(log, "\\\n\r") {
		log = "/dev/null" // Slurm cannot spell it. The script opens the log itself, so only Slurm's own notices are lost.
	}
	all = slices.Concat(all, []string{"--requeue", "--open-mode=append", "--output=" + log}, t.SbatchOptions)
	for i, option := range all {
		all[i] = strings.ReplaceAll(shell.Words(option), `\`, `\\`)
	}
	return all
}

func clock(d time.Duration) string {
	return fmt.Sprintf("%d:%02d:%02d", int(d.Hours()), int(d.Minutes())%60, int(d.Seconds())%60)
}

// slots returns the host of each rank for mpirun. A line per rank is the one kind of host file that every MPI reads.
// The file is a temporary one, since Open MPI 5 would split the job's folder at a comma.
func (d *Draft) slots() (hosts []string) {
	t, s := d.request.Target, d.Size
	if t.Kind == target.Local {
		t.Hosts = []string{"localhost"}
	}
	if t.Kind != target.Slurm && (t.Kind != target.Local || s.Ranks > 1) {
		for rank := range s.Ranks {
			hosts = append(hosts, t.Hosts[rank*s.Nodes/s.Ranks])
		}
	}
	return hosts
}

// forwarded returns the variables that Open MPI must be told to give to other hosts. It gets their names alone, since every
// user can read a command line. It refuses this list beside its option -x, so then launcher uses that instead.
func (d *Draft) forwarded() []string {
	t := d.request.Target
	if t.Kind != target.Hosts || slices.Contains(t.LauncherOptions, "-x") {
		return nil
	}
	return slices.Sorted(maps.Keys(t.Environment))
}

// launcher returns the bash that starts the ranks. One rank on a workstation needs no MPI.
func (d *Draft) launcher(program string) string {
	t, s := d.request.Target, d.Size
	words := []string{shell.Words(t.Launcher), "-np", strconv.Itoa(s.Ranks), `-machinefile "$hosts"`}
	switch {
	case t.Kind == target.Slurm:
		cpus, binding := "$SLURM_CPUS_PER_TASK", "cores"
		if t.CoresPerNode == 0 {
			cpus = fmt.Sprintf("$((SLURM_CPUS_ON_NODE / %d))", s.RanksPerNode)
		}
		if s.GPUs > 0 {
			binding = "none" // each rank binds itself near its GPU
		}
		words = []string{"srun --kill-on-bad-exit", `--cpus-per-task="` + cpus + `"`, "--cpu-bind=" + binding, "--distribution=block:block"}
		if t.MPI != "" {
			words = append(words, shell.Words("--mpi="+t.MPI))
		}
	case d.slots() == nil:
		return ""
	}
	if len(t.LauncherOptions) > 0 {
		words = append(words, shell.Words(t.LauncherOptions...))
	}
	if t.Kind == target.Hosts { // Open MPI gives other hosts none of the environment
		if slices.Contains(t.LauncherOptions, "-x") {
			for _, name := range slices.Sorted(maps.Keys(t.Environment)) {
				words = append(words, "-x", name)
			}
		}
		words = append(words, `env PATH="$PATH" LD_LIBRARY_PATH="${LD_LIBRARY_PATH-}"`)
		if strings.Contains(program, "=") { // env would take it for one more variable
			words = append(words, `sh -c 'exec "$@"' sh`)
		}
	}
	return strings.Join(words, " ")
}

// container returns the words that run a rank in the target's image, with the job's files in sight.
func (d *Draft) container(written []string, folder string) []string {
	t := d.request.Target
	if t.Container == "" {
		return nil
	}
	words, bound := []string{"apptainer", "exec", "--pwd", folder}, []string{t.Folder}
	if d.Size.GPUs > 0 {
		words = append(words, "--nv")
	}
	if t.SSH == "" {
		bound = folders(slices.Concat(d.paths.read(), written, []string{d.config.File, filepath.Join(folder, "*")}))
	}
	if scratch := d.config.Compute.Scratch; scratch != "" {
		bound = append(bound, scratch)
	}
	for _, path := range slices.DeleteFunc(bound, func(path string) bool { return path == "/" }) {
		var mount strings.Builder // --bind would split a path at a comma or colon, while --mount is a line of CSV
		_ = csv.NewWriter(&mount).WriteAll([][]string{{"type=bind", "src=" + path, "dst=" + path}})
		words = append(words, "--mount", strings.TrimSuffix(mount.String(), "\n"))
	}
	for _, bind := range t.Binds {
		words = append(words, "--bind", bind)
	}
	return slices.Concat(words, t.ContainerOptions, []string{t.Container})
}
