// Package shell runs commands and copies files on this machine, or on another through the user's own ssh.
package shell

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// A Host is where commands run. The zero value is this machine.
type Host struct {
	SSH     string   `json:"ssh,omitempty"`
	Options []string `json:"ssh_options,omitempty"`
}

// Words quotes each word for bash, and joins them.
func Words(words ...string) string { return shellescape.QuoteCommand(words) }

// Line is like fmt.Sprintf, with each value quoted as one word.
func Line(format string, words ...string) string {
	quoted := make([]any, len(words))
	for i, word := range words {
		quoted[i] = Words(word)
	}
	return fmt.Sprintf(format, quoted...)
}

// Run runs lines of bash and returns what they print. An error gives the command and what it said.
//
// The lines travel on standard input, out of reach of a remote account's own shell, which may be csh.
// There they run in a login shell, since sites put Slurm on the path in /etc/profile; a mark ends its greetings.
func (h Host) Run(ctx context.Context, lines string) (string, error) {
	const mark = "-- rtm --"
	words, shown := []string{"bash", "-s"}, lines
	if h.SSH != "" {
		words = slices.Concat(h.ssh(), []string{h.SSH, "bash -l -s"})
		shown = Words(words[:len(words)-1]...) + " " + lines
	}
	out, err := run(ctx, words, fmt.Sprintf("{ echo '%s'\n%s\n} </dev/null\n", mark, lines), shown)
	_, out, marked := strings.Cut(out, mark+"\n")
	if err == nil && !marked {
		err = fmt.Errorf("`%s` did not run; check that the account's profile does not replace the shell", shown)
	}
	return out, err
}

func (h Host) ssh() []string { return append([]string{"ssh"}, h.Options...) }

// Send copies the named files from a folder here to one there, making the folders between, with more options for rsync.
func (h Host) Send(ctx context.Context, from, to string, names []string, options ...string) error {
	return h.rsync(ctx, Line("mkdir -p %[1]s && cd %[1]s && rsync", to), names, append(options, from+"/", h.SSH+":."))
}

// Fetch copies the named files, if they exist, from a folder there to one here, with more options for rsync.
func (h Host) Fetch(ctx context.Context, from, to string, names []string, options ...string) error {
	return h.rsync(ctx, Line("cd %s && rsync", from), names, append(options, "--ignore-missing-args", h.SSH+":.", to+"/"))
}

// rsync gives no remote path as an argument, where wildcards are expanded whatever the quoting.
func (h Host) rsync(ctx context.Context, remote string, names, arguments []string) error {
	words := append([]string{"rsync", "--recursive", "--times", "--from0", "--files-from=-", "--rsh", Words(h.ssh()...), "--rsync-path", remote}, arguments...)
	var list strings.Builder
	for _, name := range names {
		list.WriteString("/" + strings.TrimPrefix(name, "/") + "\x00") // without the slash, # or ; would begin a comment
	}
	_, err := run(ctx, words, list.String(), Words(words...))
	return err
}

func run(ctx context.Context, words []string, input, shown string) (string, error) {
	var out, complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &out, &complaint
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("`%s` failed: %s", shown, cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	}
	return out.String(), nil
}
