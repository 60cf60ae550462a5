package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Rounded gives x to so many significant digits, in a form that a spec reads.
func Rounded(x float64, digits int) string {
	if math.IsNaN(x) {
		return ""
	}
	return table.FormatNumber(numeric.Round(x, digits))
}

// Number gives a figure as precisely as a sentence needs it.
func Number(x float64) string { return Rounded(x, 3) }

// Nats gives an entropy or a log-determinant, whose differences matter and
// whose size does not.
func Nats(x float64) string {
	return strings.Replace(strconv.FormatFloat(x, 'f', 2, 64), "-0.00", "0.00", 1)
}

// Percent never rounds a share to none or to all.
func Percent(share float64) string {
	switch {
	case share > 0 && share < 1e-4:
		return "under 0.01%"
	case share >= 0.995 && share < 1:
		return "over 99%"
	case share < 0.1:
		return Rounded(100*share, 2) + "%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// Whole gives "10,000".
func Whole(n int) string { return humanize.Comma(int64(n)) }

// Optional words a figure that may be absent.
func Optional(x *float64, word func(float64) string) string {
	if x == nil {
		return ""
	}
	return word(*x)
}

// Count gives "1 run" or "10,000 runs".
func Count(n int, noun string) string { return english.Plural(n, noun, "") }

// List gives "a, b and c", and only counts the items past the first few.
func List(items []string) string {
	const most = 6
	if len(items) > most+1 {
		items = append(items[:most:most], Count(len(items)-most, "other"))
	}
	return english.WordSeries(items, "and")
}

// printable blanks the characters that would command a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// Prose gathers sentences.
type Prose []string

// Say adds a sentence.
func (p *Prose) Say(format string, args ...any) {
	*p = append(*p, printable(fmt.Sprintf(format, args...)))
}

func (p Prose) String() string { return strings.Join(p, " ") }

// digitsApart returns the fewest significant digits, from five, that round no
// two different numbers to the same.
func digitsApart(numbers []float64) int {
	const fewest, all = 5, 17
	sorted := slices.Compact(slices.Sorted(slices.Values(numbers)))
	digits := fewest
	for i := 1; i < len(sorted) && digits < all; i++ {
		if numeric.Round(sorted[i-1], digits) == numeric.Round(sorted[i], digits) {
			digits, i = digits+1, 0
		}
	}
	return digits
}
