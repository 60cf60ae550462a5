// Package terminal shows things to a person: text that cannot steer their
// terminal, and a job's progress as a bar or as lines in a log.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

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

// Guard returns a writer that makes all it is given [Plain].
func Guard(w io.Writer) io.Writer { return guard{w} }

type guard struct{ w io.Writer }

func (g guard) Write(p []byte) (int, error) {
	if _, err := io.WriteString(g.w, Plain(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}
