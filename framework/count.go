package framework

import (
	"strconv"
	"strings"
)

// Commas writes a number with commas between its thousands.
func Commas(n int) string {
	text := strconv.Itoa(n)
	for at := len(text) - 3; at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// Count writes a number with a noun whose plural ends in s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Commas(n) + " " + noun
}

// Some lists a few names, and says how many more there are.
func Some(names []string) string {
	const most = 8
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most], ", ") + " and " + Commas(len(names)-most) + " more"
}

// Size writes a number of bytes in megabytes or gigabytes.
func Size(bytes int64) string {
	if bytes < 1e9 {
		return strconv.FormatInt((bytes+5e5)/1e6, 10) + " MB"
	}
	return strconv.FormatFloat(float64(bytes)/1e9, 'f', 1, 64) + " GB"
}
