package autodiff

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Error is a fault in an expression's text.
type Error struct {
	// Position counts characters from 1.
	Position int
	Message  string
}

func (e *Error) Error() string { return fmt.Sprintf("at character %d: %s", e.Position, e.Message) }

type kind uint8

const (
	end kind = iota
	number
	word
	label // quoted text
	symbol
)

type token struct {
	kind     kind
	text     string
	position int
}

func (t token) errorf(format string, args ...any) error {
	return &Error{t.position, fmt.Sprintf(format, args...)}
}

func (t token) String() string {
	if t.kind == end {
		return "the end"
	}
	return fmt.Sprintf("%.40q", t.text)
}

const namePattern = `[\pL_][\pL\pM\p{Nd}_₀-₉]*`

var (
	wholeName = regexp.MustCompile(`^` + namePattern + `$`)
	// A word may end in an index, as the columns of a series do.
	patterns = [...]*regexp.Regexp{
		number: regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`),
		word:   regexp.MustCompile(`^` + namePattern + `(\[\d+\])?`),
		label:  regexp.MustCompile(`^("[^"]*"|'[^']*')`),
		symbol: regexp.MustCompile(`^(\*\*|<=|>=|==|!=|&&|\|\||[-+*/%^<>!?:,()])`),
	}
	// typeset holds the signs that come with a formula copied from a paper.
	typeset = strings.NewReplacer("−", "-", "×", "*", "·", "*")
	hints   = map[rune]string{
		'=': "; write == to compare", '&': "; write &&", '|': "; write || or abs(x)",
		'≤': "; write <=", '≥': "; write >=", '²': "; write ^2", '³': "; write ^3",
		'"': "; the quote is not closed", '\'': "; the quote is not closed",
	}
)

// IsName reports whether an expression can use text as a name: letters of any
// alphabet, digits and underscores, with no digit first.
func IsName(text string) bool { return wholeName.MatchString(text) }

// lex splits text into tokens, the last of which is the end.
func lex(text string) ([]token, error) {
	var tokens []token
	position := 1
	for rest := text; rest != ""; {
		first, size := utf8.DecodeRuneInString(rest)
		t := token{end, rest[:size], position}
		if plain := typeset.Replace(t.text); plain != t.text {
			t = token{symbol, plain, position}
		}
		for k := number; k <= symbol && t.kind == end; k++ {
			if match := patterns[k].FindString(rest); match != "" {
				t, size = token{k, match, position}, len(match)
			}
		}
		if t.kind != end {
			tokens = append(tokens, t)
		} else if !unicode.IsSpace(first) {
			return nil, t.errorf("unexpected %q%s", t.text, hints[first])
		}
		position += utf8.RuneCountInString(rest[:size])
		rest = rest[size:]
	}
	return append(tokens, token{kind: end, position: position}), nil
}
