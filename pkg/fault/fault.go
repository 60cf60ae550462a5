// Package fault collects what is wrong with a user's input, each fault under
// the name of its field, so that one refusal can list them all.
package fault

import (
	"errors"
	"fmt"
	"strings"
)

// Fault is one thing wrong with an input.
type Fault struct {
	// Field is a path such as "parameters[1].min". It is empty when the
	// input is wrong as a whole.
	Field   string `json:"field"`
	Message string `json:"message"`
}

func (f Fault) String() string {
	if f.Field == "" {
		return f.Message
	}
	return f.Field + ": " + f.Message
}

// List is an error that the user can mend by changing the input. The zero
// value is an empty list; return it through [List.Err].
type List []Fault

// New returns a list of one fault.
func New(field, format string, args ...any) error {
	return List{{field, fmt.Sprintf(format, args...)}}
}

// Under returns err's faults with their paths placed below field, or nil if
// err is nil.
func Under(field string, err error) error {
	var l List
	l.Nest(field, err)
	return l.Err()
}

// Add records a fault of field.
func (l *List) Add(field, format string, args ...any) {
	*l = append(*l, Fault{field, fmt.Sprintf(format, args...)})
}

// Nest records err's faults with their paths placed below field. An error that
// is no List becomes one fault of field, and nil adds nothing.
func (l *List) Nest(field string, err error) {
	if err == nil {
		return
	}
	inner, ok := errors.AsType[List](err)
	if !ok {
		*l = append(*l, Fault{field, err.Error()})
		return
	}
	for _, f := range inner {
		*l = append(*l, Fault{Join(field, f.Field), f.Message})
	}
}

// Err returns the list as an error, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l
}

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, f := range l {
		lines[i] = f.String()
	}
	return strings.Join(lines, "\n")
}

// Join returns the path of child within parent.
func Join(parent, child string) string {
	if parent == "" || child == "" || child[0] == '[' {
		return parent + child
	}
	return parent + "." + child
}

// Index returns the path of element i of a list.
func Index(list string, i int) string { return fmt.Sprintf("%s[%d]", list, i) }

// Clip cuts a user's text to a length that a message can quote.
func Clip(text string) string {
	const longest = 60
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}
