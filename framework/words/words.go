// Package words writes counts as messages and tables give them.
package words

import "github.com/dustin/go-humanize"

// Whole writes a number with commas between its thousands.
func Whole(n int) string { return humanize.Comma(int64(n)) }

// Count writes a number with a noun whose plural ends in s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Whole(n) + " " + noun
}
