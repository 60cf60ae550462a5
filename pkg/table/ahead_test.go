package table

import (
	"fmt"
	"strings"
	"testing"
)

// A long table is read in stretches. Whatever line comes in the middle, each
// row must keep its own cells and its own number.
func TestLongTableKeepsItsRows(t *testing.T) {
	const n, odd = 12_000, 7000
	padding := strings.Repeat("x", 150)
	for name, c := range map[string]struct {
		before, note, fault string
		skipped             int
	}{
		"plain":        {note: "a"},
		"empty line":   {before: "\n", note: "a", skipped: 1},
		"comment":      {before: "# a,b\n", note: "a", skipped: 1},
		"old line end": {before: "\r", note: "a", skipped: 1},
		"long quote":   {note: `"` + strings.Repeat("0,"+padding+"\n", n/2) + `"`},
		"ragged":       {note: "a,b", fault: fmt.Sprintf("row %d, column 3", odd+2)},
	} {
		t.Run(name, func(t *testing.T) {
			var text strings.Builder
			text.WriteString("i,note\n")
			for i := range n {
				if i == odd {
					fmt.Fprintf(&text, "%s%d,%s\n", c.before, i, c.note)
				} else {
					fmt.Fprintf(&text, "%d,%s\r\n", i, padding)
				}
			}
			read, err := Read([]byte(text.String()), Options{})
			if c.fault != "" {
				if err == nil || !strings.Contains(err.Error(), c.fault) {
					t.Fatalf("got %v, want a fault at %s", err, c.fault)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			numbers, err := read.Numbers(0)
			if err != nil || len(numbers) != n {
				t.Fatalf("got %d rows and %v, want %d", len(numbers), err, n)
			}
			for i, x := range numbers {
				line := i + 2
				if i >= odd {
					line += c.skipped
				}
				if x != float64(i) || read.Line(i) != line {
					t.Fatalf("row %d holds %v and is on line %d, want line %d", i, x, read.Line(i), line)
				}
			}
		})
	}
}
