package strict

import (
	"bytes"
	"fmt"
	"regexp"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// slips are the usual causes of the parser's complaints, which name none.
var slips = []struct {
	complaint, cause *regexp.Regexp
	advice           string
}{
	{regexp.MustCompile(`cannot start any token|tab character`), regexp.MustCompile(`(?m)^ *\t`), "is indented with a tab; YAML takes only spaces"},
	{regexp.MustCompile(`cannot start any token`), regexp.MustCompile("(?m)^```"), "is a Markdown fence; delete it"},
	{
		regexp.MustCompile(`escape|hexdecimal`), regexp.MustCompile(`"[^"\n]*\\`),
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
	return relocate(err, data)
}

// misfit is the complaint about a line that fits into no block. It comes with
// the line on which the block began, which may be far above.
var misfit = regexp.MustCompile(`did not find expected (key|'-' indicator)`)

// relocate moves that complaint to the first line whose addition brings it on.
func relocate(err error, data []byte) error {
	complaint := misfit.FindString(err.Error())
	if complaint == "" {
		return err
	}
	lines := bytes.SplitAfter(data, []byte("\n"))
	line := 1 + sort.Search(len(lines)-1, func(last int) bool {
		err := yaml.Unmarshal(bytes.Join(lines[:last+1], nil), new(yaml.Node))
		return err != nil && strings.Contains(err.Error(), complaint)
	})
	return fmt.Errorf("line %d: %s; check this line's indent and quotes", line, complaint)
}
