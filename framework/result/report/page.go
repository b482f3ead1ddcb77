package report

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/runfolder"
)

//go:embed assets
var assets embed.FS

// page is a report. Whatever has nothing to show is left out when it is written.
type page struct {
	result.Header
	// Market and Comparison are their names, on the page of one market of a comparison.
	Market, Comparison string
	// Scope says what was tested, in a line.
	Scope string
	// Assumptions and Changed go before the verdict, and InCash after its figures.
	Assumptions, Changed, InCash []string
	// ToPaste is lines of a config, which follow InCash.
	ToPaste string
	// Winners go before the verdict.
	Winners  []result.Winner
	Verdict  result.Verdict
	Tiles    []tile
	Markets  []marketLink
	Failed   result.Failures
	Sections []*section
}

// Title always names a comparison's market, even a synthetic one.
func (p *page) Title() string {
	if p.Market != "" {
		return p.Name + " on " + p.Market
	}
	return p.Header.Title()
}

// WinnersHelp is for the template.
func (*page) WinnersHelp() string { return result.WinnersHelp }

// tile is a headline figure.
type tile struct{ Label, Value, Note string }

type marketLink struct{ Name, Page, Headline string }

type section struct {
	Title, Intro string
	Figures      []*figure
	Tables       []*table
	// Parts are folded away, but for the first.
	Parts []*section
}

// ID is the section's anchor.
func (s *section) ID() string { return strings.ToLower(runfolder.SafeName(s.Title)) }

type figure struct {
	// Name is that of its file, and Help says how to read it.
	Name, Title, Help string
	// Zoom replaces the drawing where scripts run.
	Zoom *zoomable
	SVG  template.HTML

	// draw returns nil if there is nothing to show.
	draw func() *chart
	file []byte
}

func newFigure(name, title, help string, draw func() *chart) *figure {
	return &figure{Name: name, Title: title, Help: help, draw: draw}
}

type table struct {
	Title, Help string
	// Open shows it without a click.
	Open bool
	// Sortable lets a reader sort its rows and filter them, where scripts run.
	Sortable bool
	// TextColumns counts the first columns, which hold text. The rest hold figures.
	TextColumns int
	Header      []string
	Rows        [][]string
}

// newTable takes its column headings in one string, with | between them.
func newTable(title, help string, textColumns int, header string) *table {
	return &table{Title: title, Help: help, TextColumns: textColumns, Header: strings.Split(header, "|")}
}

func (t *table) add(cells ...string) { t.Rows = append(t.Rows, cells) }

func (t *table) opened() *table {
	t.Open = true
	return t
}

func figuresOf(sections []*section) (figures []*figure) {
	for _, s := range sections {
		figures = slices.Concat(figures, s.Figures, figuresOf(s.Parts))
	}
	return figures
}

func prune(sections []*section) []*section {
	return slices.DeleteFunc(sections, func(s *section) bool {
		s.Figures = slices.DeleteFunc(s.Figures, func(f *figure) bool { return f.file == nil })
		s.Tables = slices.DeleteFunc(s.Tables, func(t *table) bool { return len(t.Rows) == 0 || len(t.Header) <= 1 })
		s.Parts = prune(s.Parts)
		return len(s.Figures)+len(s.Tables)+len(s.Parts) == 0
	})
}

// files draws the figures, and returns them and the page under a prefix.
func (p *page) files(prefix string) ([]runfolder.File, error) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range figuresOf(p.Sections) {
		group.Go(func() (err error) {
			title := f.Title
			if p.Data.Synthetic {
				title = "SYNTHETIC · " + title
			}
			if c := f.draw(); c != nil {
				f.file, f.SVG, err = c.render(title)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	p.Sections = prune(p.Sections)

	var files []runfolder.File
	taken := map[string]bool{}
	for _, f := range figuresOf(p.Sections) {
		// Users' names may differ only in case, or in what a file's name cannot hold.
		safe := strings.ToLower(runfolder.SafeName(f.Name))
		base := strings.Join(strings.FieldsFunc(safe, func(r rune) bool { return r == '-' }), "-")
		f.Name = base
		for n := 2; taken[f.Name]; n++ {
			f.Name = fmt.Sprintf("%s-%d", base, n)
		}
		taken[f.Name] = true
		files = append(files, runfolder.Text(prefix+"figures/"+f.Name+".svg", f.file))
	}
	layout, err := template.New("page.html").Funcs(template.FuncMap{
		"script": asset[template.JS],
		"style":  asset[template.CSS],
	}).ParseFS(assets, "assets/page.html")
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = layout.Execute(&text, p)
	return append(files, runfolder.Text(prefix+Page, text.Bytes())), err
}

func asset[T ~string](name string) (T, error) {
	text, err := assets.ReadFile("assets/" + name)
	return T(text), err
}
