package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

const missing = "–"

// format writes a figure.
type format func(result.Figure) string

// fixed writes a number of decimal places, with a true minus sign.
func fixed(places int) format {
	return func(f result.Figure) string {
		if !f.Defined() {
			return missing
		}
		text := strconv.FormatFloat(math.Abs(float64(f)), 'f', places, 64)
		if math.Abs(float64(f)) >= 1e9 {
			text = strconv.FormatFloat(math.Abs(float64(f)), 'e', 1, 64)
		}
		if f < 0 && strings.Trim(text, "0.") != "" {
			return "−" + text
		}
		return text
	}
}

var tenths, hundredths, thousandths, fourPlaces = fixed(1), fixed(2), fixed(3), fixed(4)

func percent(f result.Figure) string {
	if !f.Defined() {
		return missing
	}
	return tenths(100*f) + "%"
}

// confidence never rounds to certainty.
func confidence(f result.Figure) string {
	if f > 0.999 {
		return ">99.9%"
	}
	return percent(f)
}

func significance(p result.Figure) string {
	if p < 0.001 {
		return "<0.001"
	}
	return thousandths(p)
}

func amount(money result.Figure) string {
	if !money.Defined() {
		return missing
	}
	return humanize.Commaf(math.Round(float64(money)))
}

func (write format) between(i result.Interval) string { return write(i[0]) + " to " + write(i[1]) }

// within gives a value with its interval, if it has one.
func (write format) within(m result.Measured) string {
	if !m.Value.Defined() || !m.Interval[0].Defined() || !m.Interval[1].Defined() {
		return write(m.Value)
	}
	return fmt.Sprintf("%s (%s)", write(m.Value), write.between(m.Interval))
}

func (write format) tile(label string, m result.Measured) tile {
	t := tile{label, write(m.Value), "no interval can be given"}
	if !m.Value.Defined() {
		t.Note = "undefined"
	} else if m.Interval[0].Defined() && m.Interval[1].Defined() {
		t.Note = "95%: " + write.between(m.Interval)
	}
	return t
}

func during(p *result.Period) string {
	if p == nil {
		return missing
	}
	return fmt.Sprintf("%v to %v", p[0], p[1])
}

func extent(d result.Data) string {
	return framework.Count(d.Symbols, "symbol") + ", " + framework.Count(d.Bars, "bar")
}

// barName is what one step of the calendar is called.
func barName(d result.Data) string {
	if d.BarsPerYear > 200 && d.BarsPerYear < 370 {
		return "day"
	}
	return "bar"
}

// moment writes a time for a table: the date, and the time of day if it has one.
func moment(t framework.Time) string {
	if t%framework.Day == 0 {
		return t.String()
	}
	return t.UTC().Format("2006-01-02 15:04")
}

// optional is undefined for a figure that a folder does not have.
func optional(f *result.Figure) result.Figure {
	if f == nil {
		return result.Undefined()
	}
	return *f
}

// capitalised starts a label with one of our own words, which are ASCII.
func capitalised(words string) string { return strings.ToUpper(words[:1]) + words[1:] }
