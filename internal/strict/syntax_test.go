package strict

import (
	"strings"
	"testing"
)

func TestSlipsOfTypingAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\nb:\n\tc: 2":                        "line 3 is indented with a tab",
		"```yaml\na: 1\n```":                      "line 1 is a Markdown fence",
		"a: 1\nb: \"C:\\Users\\runs.csv\"":        "line 2 has a backslash",
		"a:\u00a01\nb: 2":                         "line 1 has a no-break space",
		"b:\n\u00a0\u00a0c: 2":                    "has a no-break space",
		"// a note\n{\n\"a\": 1\n}":               "line 1 starts with //",
		"a: 1\n# caf\xe9\nb: {}":                  "line 2 is in another encoding",
		"a: 1\nb:\n  c: 2\n  d: 3\n\n e: 4\nf: 5": "line 6: did not find expected key",
		"a: 1\nb:\n  - c: 2\n  - c: 3\n  d: 4":    "line 5: did not find expected '-'",
		"a: 1\nb: [+, -]":                         "line 2 has a bare dash",
		"a:\n  b:\n    - {\nc: 1}":                "line 4: mapping values are not allowed in this context; check this line's indent",
		"a: 1\nb: {c: 1\n\n\n":                    "while parsing a flow mapping from line 2",
		"b: {c: 10,000}":                          "with no comma",
	} {
		var target struct {
			A int `json:"a"`
			B struct {
				C int `json:"c"`
			} `json:"b"`
		}
		if err := Decode([]byte(text), &target); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
