// Package terminal shows things to a person: text that cannot steer their
// terminal, and a job's progress as a bar or as lines in a log.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Is reports whether f is a terminal that can redraw a line.
func Is(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

// Plain spells out every control code but newline and tab, and every mark that
// reorders text. It spells them as JSON does, so JSON keeps its meaning.
func Plain(text string) string {
	var plain strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&plain, `\u%04x`, r)
		} else {
			plain.WriteRune(r)
		}
	}
	return plain.String()
}

// Prose lays out paragraphs for f: on a terminal wrapped and set apart, and
// elsewhere one to a line.
func Prose(f *os.File, paragraphs []string) string {
	const readable = 100
	if !Is(f) {
		return strings.Join(paragraphs, "\n")
	}
	return wrap(strings.Join(paragraphs, "\n\n"), min(width(f), readable))
}

// width is how many columns a line may fill without wrapping on any terminal.
func width(f *os.File) int {
	if columns, _, err := term.GetSize(int(f.Fd())); err == nil && columns > 1 {
		return columns - 1
	}
	return 79
}

func wrap(text string, columns int) string {
	var lines []string
	for paragraph := range strings.SplitSeq(text, "\n") {
		for i, word := range strings.Split(paragraph, " ") {
			if last := len(lines) - 1; i > 0 && utf8.RuneCountInString(lines[last]+word) < columns {
				lines[last] += " " + word
			} else {
				lines = append(lines, word)
			}
		}
	}
	return strings.Join(lines, "\n")
}

// Guard returns a writer that makes all it is given [Plain].
func Guard(w io.Writer) io.Writer { return guard{w} }

type guard struct{ w io.Writer }

func (g guard) Write(p []byte) (int, error) {
	if _, err := io.WriteString(g.w, Plain(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}
