// Package suggest finds what a mistyped name was meant to be.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known name that is closest to typed, or "" if none is close.
func Nearest(typed string, known []string) string {
	best, least := "", 1+min(3, max(1, (len(typed)+2)/3))
	for _, name := range known {
		if len(typed) > len(name)+least {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(name)); d < least {
			best, least = name, d
		}
	}
	return best
}

// Cure is `did you mean "x"?`, or else the list of known names.
func Cure(typed string, known []string) string {
	if name := Nearest(typed, known); name != "" {
		return fmt.Sprintf("did you mean %q?", name)
	}
	if len(known) == 0 {
		return "nothing can be set here"
	}
	return "choose from " + strings.Join(known, ", ")
}
