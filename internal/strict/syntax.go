package strict

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v4"
)

// slips are the usual causes of the parser's complaints, which name none.
var slips = []struct {
	complaint, cause *regexp.Regexp
	advice           string
}{
	{regexp.MustCompile(`cannot start any token|tab character`), regexp.MustCompile(`(?m)^ *\t`), "is indented with a tab; YAML takes only spaces"},
	{regexp.MustCompile(`cannot start any token`), regexp.MustCompile("(?m)^```"), "is a Markdown fence; delete it"},
	{regexp.MustCompile(`cannot start any token`), regexp.MustCompile(`[\[,] *-[\],]`), `has a bare dash in a list; write "-"`},
	{
		regexp.MustCompile(`escape|hexadecimal`), regexp.MustCompile(`"[^"\n]*\\`),
		"has a backslash within double quotes; write a path with / or in single quotes",
	},
	{regexp.MustCompile(`not allowed|expected`), regexp.MustCompile("(?m)(^ *|[:-])\u00a0"), "has a no-break space; " + retype},
	{regexp.MustCompile(`not allowed|expected`), regexp.MustCompile(`(?m)^\s*?//`), "starts with //; a comment starts with #"},
	{regexp.MustCompile(`UTF-8`), regexp.MustCompile(`\x{FFFD}`), "is in another encoding; save the file as UTF-8"},
}

const retype = "type a plain space in its place"

// explain adds the likely cause to a syntax error.
func explain(err error, data []byte) error {
	for _, slip := range slips {
		if !slip.complaint.MatchString(err.Error()) {
			continue
		}
		if at := slip.cause.FindIndex(data); at != nil {
			return fmt.Errorf("%w (line %d %s)", err, 1+bytes.Count(data[:at[1]], []byte("\n")), slip.advice)
		}
	}
	return locate(err)
}

// misfit is the complaint about a line that fits into no block.
var misfit = regexp.MustCompile(`did not find expected (key|'-' indicator)|mapping values are not allowed`)

// locate names the line to look at. The parser may stop far below a bracket that is left open.
func locate(err error) error {
	at, ok := errors.AsType[*yaml.LoadError](err)
	switch {
	case ok && misfit.MatchString(at.Message):
		return fmt.Errorf("line %d: %s; check this line's indent and quotes", at.Mark.Line, at.Message)
	case ok && 0 < at.ContextMark.Line && at.ContextMark.Line < at.Mark.Line:
		return fmt.Errorf("line %d: %s, %s from line %d", at.Mark.Line, at.Message, at.ContextMsg, at.ContextMark.Line)
	}
	return err
}
