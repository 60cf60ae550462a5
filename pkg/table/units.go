package table

import (
	"regexp"
	"slices"
	"strings"
)

var (
	unit = regexp.MustCompile(`^(\(.*\)|\[.*\])$`)
	// decoration is a comment's mark before a name, or a unit after it.
	decoration = regexp.MustCompile(`^%\s*|\s+\[[^\[]*\]$|\s*\([^(]*\)$`)
)

// undecorated returns x for "x (m)", "x [m]" and "%x".
func undecorated(name string) string {
	if !strings.ContainsAny(name, "%([") {
		return name
	}
	return decoration.ReplaceAllString(name, "")
}

// isUnits reports whether cells hold nothing but units in brackets. Bare words
// could be labels, and a number in brackets could be negative.
func isUnits(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" && cell != "-" && !unit.MatchString(cell) }) &&
		slices.ContainsFunc(cells, func(cell string) bool { return len(cell) > 2 && !isNumber(cell[1:len(cell)-1]) })
}

// withoutUnits drops the units from a header that was split at spaces, where
// they would pass for columns.
func withoutUnits(cells []string) []string {
	if unit.MatchString(cells[0]) || slices.ContainsFunc(cells, isNumber) {
		return cells
	}
	return slices.DeleteFunc(slices.Clone(cells), unit.MatchString)
}
