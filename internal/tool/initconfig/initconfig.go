// Package initconfig drafts a first run.toml from the headers and the traces of a survey's files.
// It implements rtm init.
//
// It decides what each file holds (inputs.go), estimates the frequency (draft.go), positions the
// stations in the model (stations.go), and measures the direct wave (source.go). Whatever it has to
// guess becomes a CHECK comment at the top of the file, whose text is in run.toml.tmpl.
package initconfig

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/template"
	"unicode"

	"github.com/BurntSushi/toml"

	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/rtm/config"
)

//go:embed run.toml.tmpl
var runTemplate string

// Write drafts a configuration for the files, and writes it to path, which must not exist. It
// returns the guesses that the user must check. From model it takes only the shape and the spacing.
// Every error means bad input, and leaves no file behind.
func Write(ctx context.Context, path string, files []string, model config.Model) (checks []string, err error) {
	if _, err := os.Lstat(path); err == nil {
		return nil, fmt.Errorf("%s exists, and is not overwritten; move it, or name another file with -out", path)
	}
	if err := atomicfile.Check(path); err != nil {
		return nil, err
	}
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	summaries, err := inspectFiles(ctx, files, model)
	if err != nil {
		return nil, err
	}
	in, err := classify(summaries)
	if err != nil {
		return nil, err
	}
	d, err := newDraft(in, model, folder)
	if err != nil {
		return nil, err
	}
	if err := d.fitSource(ctx, path); err != nil {
		return nil, err
	}
	text, err := d.render()
	if err != nil {
		return nil, err
	}
	// The draft shows where the survey lies, so it is no more readable than the survey's files.
	return d.Checks, createNew(path, text, access.OfSources(files...))
}

// render returns the draft as the text of a run.toml.
func (d *draft) render() ([]byte, error) {
	functions := template.FuncMap{"toml": tomlValue, "comment": tomlComment}
	t := template.Must(template.New("").Funcs(functions).Parse(runTemplate))
	var text bytes.Buffer
	err := t.Execute(&text, d)
	return text.Bytes(), err
}

// createNew writes a new file. It fails if the file exists, even if another process has just made it.
func createNew(path string, text []byte, readers access.Limit) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := readers.Create(path)
	if err != nil {
		return err
	}
	_, writeErr := f.Write(text)
	if err := errors.Join(writeErr, f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func tomlValue(v any) (string, error) {
	text, err := toml.Marshal(v)
	return string(text), err
}

// tomlComment wraps text into comment lines. It drops control characters, so that a file name with
// a line break in it cannot end the comment.
func tomlComment(text string) string {
	const width, continuation = 116, "#  "
	isSeparator := func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }
	var lines []string
	line := "#"
	for _, word := range strings.FieldsFunc(strings.ToValidUTF8(text, "?"), isSeparator) {
		if len(line)+len(word) > width && len(line) > len(continuation) {
			lines = append(lines, line)
			line = continuation
		}
		line += " " + word
	}
	return strings.Join(append(lines, line), "\n")
}
