package market

import (
	"errors"
	"fmt"
	"strings"

	"github.com/candlebench/candlebench/framework"
)

// Report is what a user should know about a market that loaded.
type Report struct {
	// Warnings count every row that was dropped, changed or suspected, in a line for each kind.
	Warnings []string
	// Caveats say what flatters or limits results, in a sentence each.
	Caveats []string
}

// finding is a kind of thing noticed in price files.
type finding int

const (
	otherFile finding = iota
	note
	cutOff
	noDividends
	nullRow
	notPositive
	inconsistent
	duplicate
	badVolume
	hundredfold
	lookalike
	noBars
	unadjusted
	findingKinds
)

// wording gives each finding's warning and caveat, if it has them, and the noun that they count.
var wording = [findingKinds]struct{ noun, warning, caveat string }{
	otherFile:    {"item", "ignored %s of the folder, not named as a table", ""},
	note:         {"line", "skipped %s of text among the data", ""},
	cutOff:       {"file", "kept the last row of %s, though it has no line end and its last number is so small that it may be cut off", ""},
	noDividends:  {"table", "", "Prices from %s are adjusted for splits only, so dividends are left out."},
	nullRow:      {"row", "dropped %s with a null or empty price", ""},
	notPositive:  {"row", "dropped %s with a price of zero or less", ""},
	inconsistent: {"bar", "dropped %s as inconsistent, with the open or close outside low..high", ""},
	duplicate:    {"row", "dropped %s repeating another exactly", ""},
	badVolume:    {"row", "set a missing or negative volume to 0 in %s", ""},
	hundredfold: {
		"step", "kept %s in price of about 100-fold or more, as from pence to pounds",
		"The prices hold %s of about 100-fold or more, most likely errors, which count as real returns.",
	},
	lookalike:  {"symbol", "kept %s apart from another that differs only in case or a final full stop", ""},
	noBars:     {"symbol", "left out %s with no usable bars in the period", ""},
	unadjusted: {"symbol", "", "The prices of %s have no adjusted close: unless they are already adjusted, splits count as real moves and dividends are left out."},
}

const survivorship = "Survivorship: with no record of index membership, the symbols may have been chosen with hindsight, and leaving out companies that failed flatters results."

// findings counts each kind of finding, and keeps the first few examples.
type findings [findingKinds]struct {
	count    int
	examples []string
}

const maxExamples = 3

func (f *findings) add(kind finding, count int, example func() string) {
	if f[kind].count += count; count > 0 && len(f[kind].examples) < maxExamples {
		f[kind].examples = append(f[kind].examples, example())
	}
}

func (f *findings) merge(other findings) {
	for kind, found := range other {
		f[kind].count += found.count
		f[kind].examples = append(f[kind].examples, found.examples[:min(len(found.examples), maxExamples-len(f[kind].examples))]...)
	}
}

func (f *findings) report() Report {
	r := Report{Caveats: []string{survivorship}}
	for kind, found := range f {
		if found.count == 0 {
			continue
		}
		words, examples := wording[kind], strings.Join(found.examples, ", ")
		if found.count > len(found.examples) {
			examples += ", ..."
		}
		if words.warning != "" {
			r.Warnings = append(r.Warnings, fmt.Sprintf(words.warning, counted(found.count, words.noun))+": "+examples)
		}
		if words.caveat != "" {
			r.Caveats = append(r.Caveats, fmt.Sprintf(words.caveat, counted(found.count, words.noun)))
		}
	}
	return r
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// problems gathers faults in the input, so that they are reported together.
type problems struct {
	shown []error
	more  int
}

func (p *problems) full() bool { return len(p.shown) >= 20 }

func (p *problems) add(err error) {
	switch {
	case err == nil:
	case p.full():
		p.more++
	default:
		p.shown = append(p.shown, err)
	}
}

func (p *problems) err() error {
	if len(p.shown) == 0 {
		return nil
	}
	if p.more > 0 {
		return framework.Inputf("%w\nand %s", errors.Join(p.shown...), counted(p.more, "more problem"))
	}
	return framework.InputError{Err: errors.Join(p.shown...)}
}
