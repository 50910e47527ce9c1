// Package initconfig writes a first run.toml from what the files of a survey say.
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
var form string

// Write makes the file at path, unless there is one, and returns what in it the user must check.
// Of model it takes the shape and the spacing. Its errors are all bad input, and leave no file.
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
	in, err := sort(ctx, files, model)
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
	text, err := d.text()
	if err != nil {
		return nil, err
	}
	return d.Checks, create(path, text, access.OfSources(files...))
}

// text returns the draft as a run.toml.
func (d *draft) text() ([]byte, error) {
	var text bytes.Buffer
	t := template.Must(template.New("").Funcs(template.FuncMap{"toml": value, "comment": comment}).Parse(form))
	err := t.Execute(&text, d)
	return text.Bytes(), err
}

// create writes a file that does not exist, even if another process makes it meanwhile.
// It tells where the survey lies, so it is no more readable than the files that it describes.
func create(path string, text []byte, limit access.Limit) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := limit.Create(path)
	if err != nil {
		return err
	}
	_, err = f.Write(text)
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func value(v any) (string, error) {
	text, err := toml.Marshal(v)
	return string(text), err
}

// comment wraps text in comment lines, from which nothing in it can break out.
func comment(text string) string {
	const width = 116
	lines := []string{"#"}
	for _, word := range strings.FieldsFunc(strings.ToValidUTF8(text, "?"), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }) {
		if last := lines[len(lines)-1]; len(last)+len(word) > width && len(last) > len("#  ") {
			lines = append(lines, "#  ")
		}
		lines[len(lines)-1] += " " + word
	}
	return strings.Join(lines, "\n")
}
