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
		if d := distance(strings.ToLower(word), strings.ToLower(k)); d < limit {
			best, limit = k, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// distance counts the slips from word to known. Two letters swapped are one
// slip, and so is stopping at a hyphen.
func distance(word, known string) int {
	if strings.HasPrefix(known, word+"-") {
		return 1
	}
	for i := 1; i < len(word); i++ {
		if word[i-1] != word[i] && word[:i-1]+word[i:i+1]+word[i-1:i]+word[i+1:] == known {
			return 1
		}
	}
	return levenshtein.ComputeDistance(word, known)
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
