package deploy

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	shippedList = regexp.MustCompile(`(?m)^shipped=\((.*)\)$`)
	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestTheArchivesManualHasNoDeadLinks(t *testing.T) {
	files := shippedFiles(t)
	checked := 0
	for _, page := range files {
		if path.Ext(page) != ".md" {
			continue
		}
		for _, target := range relativeLinks(prose(t, page)) {
			checked++
			file, anchor, hasAnchor := strings.Cut(target, "#")
			if file == "" {
				file = path.Base(page)
			}
			file = path.Join(path.Dir(page), file)
			switch {
			case !slices.Contains(files, file):
				t.Errorf("%s links to %s, which the release archive does not hold; "+
					"name a source file in a code span instead", page, target)
			case hasAnchor && !slices.Contains(anchors(prose(t, file)), anchor):
				t.Errorf("%s links to %s, but %s has no such heading", page, target, file)
			}
		}
	}
	if checked == 0 {
		t.Errorf("found no links in %v", files)
	}
}

// shippedFiles returns the files that the release script puts in an archive beside the binary.
func shippedFiles(t *testing.T) []string {
	list := shippedList.FindSubmatch(read(t, ".", "release"))
	if list == nil {
		t.Fatal("the release script has no line shipped=(...)")
	}
	root := os.DirFS("..")
	var files []string
	collect := func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		return err
	}
	for pattern := range strings.FieldsSeq(string(list[1])) {
		matches, err := fs.Glob(root, strings.Trim(pattern, "'"))
		check(t, err)
		for _, match := range matches {
			check(t, fs.WalkDir(root, match, collect))
		}
	}
	return files
}

// prose returns the text of a Markdown page without its fenced code blocks.
func prose(t *testing.T, page string) string {
	return codeBlock.ReplaceAllString(string(read(t, "..", page)), "")
}

// relativeLinks returns the targets of the links and pictures in text, except web addresses.
func relativeLinks(text string) []string {
	var targets []string
	for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(text, ""), -1) {
		if !strings.Contains(match[1], "://") {
			targets = append(targets, match[1])
		}
	}
	return targets
}

// anchors returns the anchor of each heading in text, as GitHub forms it: in lower case, without
// punctuation, and with hyphens for spaces.
func anchors(text string) []string {
	var all []string
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		all = append(all, strings.ReplaceAll(words, " ", "-"))
	}
	return all
}
