package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/cmd/bt/internal/cli"
)

// page is what can be checked of a Markdown file. A synopsis is a usage line, or a command named in a sentence.
type page struct {
	path                                                string
	commands, synopses, configs, tables, links, anchors []string
}

func (p page) name() string { return filepath.Base(p.path) }

var (
	codeBlock   = regexp.MustCompile("(?m)^```(\\w*)\n((?s:.*?))^```$|^\n((?: {4}.*\n)+)")
	placeholder = regexp.MustCompile(`^bt .*(CONFIG|\[--| DIR$)`)
	inlineBT    = regexp.MustCompile("`(bt\\s[^`]+)`")
	link        = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
	flagName    = regexp.MustCompile(`--([a-z-]+)`)
)

func readManual(t *testing.T) (pages []page) {
	t.Helper()
	docs, err := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	if err != nil || len(docs) == 0 {
		t.Fatal("there are no docs:", err)
	}
	for _, path := range append(docs, filepath.Join(repository, "README.md")) {
		pages = append(pages, readPage(path, string(summary{}.file(t, path))))
	}
	return pages
}

func readPage(path, text string) page {
	p := page{path: path}
	for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
		language, code := block[1], block[2]+block[3]
		if language == "yaml" {
			p.configs = append(p.configs, code)
		}
		if language == "csv" {
			p.tables = append(p.tables, code)
		}
		if block[3] == "" && !slices.Contains([]string{"sh", "bash", "shell"}, language) {
			continue
		}
		for line := range strings.Lines(strings.ReplaceAll(code, "\\\n", " ")) {
			line = strings.TrimSpace(line)
			if placeholder.MatchString(line) {
				p.synopses = append(p.synopses, line)
			} else {
				p.commands = append(p.commands, line)
			}
		}
	}
	prose := codeBlock.ReplaceAllString(text, "\n")
	for pattern, list := range map[*regexp.Regexp]*[]string{
		inlineBT: &p.synopses,
		link:     &p.links,
		heading:  &p.anchors,
	} {
		for _, match := range pattern.FindAllStringSubmatch(prose, -1) {
			*list = append(*list, match[1])
		}
	}
	for i, title := range p.anchors {
		p.anchors[i] = strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
	}
	return p
}

func checkSynopsis(line string) error {
	cmd, rest, err := cli.Root().Find(strings.Fields(line)[1:])
	if err != nil {
		return err
	}
	if cmd.HasSubCommands() && len(rest) > 0 && rest[0][0] >= 'a' {
		return fmt.Errorf("%s has no command %s", cmd.CommandPath(), rest[0])
	}
	cmd.InitDefaultHelpFlag()
	for _, flag := range flagName.FindAllStringSubmatch(line, -1) {
		if cmd.Flag(flag[1]) == nil {
			return fmt.Errorf("%s has no flag %s", cmd.CommandPath(), flag[0])
		}
	}
	return nil
}

func TestTheManualsSynopsesAndLinksAreTrue(t *testing.T) {
	pages := readManual(t)
	for _, p := range pages {
		for _, line := range p.synopses {
			if err := checkSynopsis(line); err != nil {
				t.Errorf("%s: %s: %v", p.name(), line, err)
			}
		}
		for _, target := range p.links {
			file, anchor, _ := strings.Cut(target, "#")
			path := p.path
			if file != "" {
				path = filepath.Join(filepath.Dir(p.path), file)
			}
			hasAnchor := func(other page) bool { return other.path == path && slices.Contains(other.anchors, anchor) }
			if _, err := os.Stat(path); err != nil || anchor != "" && !slices.ContainsFunc(pages, hasAnchor) {
				t.Errorf("%s: the link to %s leads nowhere", p.name(), target)
			}
		}
	}
}

func TestAPageIsReadWhole(t *testing.T) {
	const text = "# A `b`'s c\n\n    bt run CONFIG...\n    ls\n\nSee [x](y.md#z) and `bt cache`.\n\n~sh\n" +
		"bt run \\\n a\n~\n\n~yaml\n# no heading\n\n    a: 1\n~\n"
	p := readPage("", strings.ReplaceAll(text, "~", "```"))
	const want = `["ls" "bt run   a"] ["bt run CONFIG..." "bt cache"] ` +
		`["# no heading\n\n    a: 1\n"] ["y.md#z"] ["a-bs-c"]`
	if got := fmt.Sprintf("%q %q %q %q %q", p.commands, p.synopses, p.configs, p.links, p.anchors); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
