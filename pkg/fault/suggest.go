package fault

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestTypo bounds the words compared, as edit distance is quadratic.
const longestTypo = 64

// Suggest returns `; did you mean "x"?` for the known word that word most
// likely misspells, or "" if none is close. It ends a message.
func Suggest(word string, known []string) string {
	if len(word) > longestTypo {
		return ""
	}
	best, limit := "", min(2, len(word)/2)+len(word)/8+1
	for _, k := range known {
		if len(k) > longestTypo {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(k)); d < limit {
			best, limit = k, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// OneOf reports whether value is allowed, and records a fault of field if not.
func OneOf[S ~string](l *List, field string, value S, allowed ...S) bool {
	if slices.Contains(allowed, value) {
		return true
	}
	words := make([]string, len(allowed))
	for i, a := range allowed {
		words[i] = string(a)
	}
	list := strings.Join(words, ", ")
	if value == "" {
		l.Add(field, "is required: one of %s", list)
	} else {
		l.Add(field, "%.100q is not one of %s%s", value, list, Suggest(string(value), words))
	}
	return false
}
