package strict

import (
	"errors"
	"testing"

	"github.com/gamut-sim/gamut/pkg/fault"
)

func TestFaultsFindTheirLines(t *testing.T) {
	const text = `# a comment
runs: 1
items:
  - {name: a}
  - name: b
    min: 0
names:
  a: x
  a.b: y
run: 2
runs: 3
`
	for field, want := range map[string]int{
		"": 0, "absent": 0, "run": 10, "runs": 11,
		"items[0].name": 4, "items[1].min": 6, "items[1].absent": 5, "items[2]": 3, "items.name": 3,
		"names.a": 8, "names.a.b": 9, "names.a.c": 8,
	} {
		if got := Lines([]byte(text), fault.List{{Field: field}}); got[0] != want {
			t.Errorf("%q is on line %d, want %d", field, got[0], want)
		}
	}
}

func TestASyntaxErrorHasItsLine(t *testing.T) {
	text := []byte("runs: 1\non: true\nitems: a: b\n")
	faults, _ := errors.AsType[fault.List](Decode(text, new(document)))
	if got := Lines(text, faults); len(got) != 1 || got[0] != 3 {
		t.Errorf("%v is on line %v, want 3", faults, got)
	}
}
