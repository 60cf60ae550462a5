package fault

import (
	"errors"
	"testing"
)

func TestNestJoinsPaths(t *testing.T) {
	var l List
	l.Nest("parameters", New("[1].min", "must be positive"))
	l.Nest("model", errors.New("is missing"))
	l.Nest("budget", nil)
	l.Nest("", New("seed", "is negative"))
	const want = "parameters[1].min: must be positive\nmodel: is missing\nseed: is negative"
	if got := l.Err().Error(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if err := Under("model", nil); err != nil {
		t.Errorf("no faults gave the error %v", err)
	}
}

func TestSuggest(t *testing.T) {
	known := []string{"budget", "samples", "K", "run", "lotka-volterra"}
	for word, want := range map[string]string{
		"budgte": `; did you mean "budget"?`,
		"sample": `; did you mean "samples"?`,
		"k":      `; did you mean "K"?`,
		"rnu":    `; did you mean "run"?`,
		"lotka":  `; did you mean "lotka-volterra"?`,
		"x":      "",
		"kernel": "",
	} {
		if got := Suggest(word, known); got != want {
			t.Errorf("Suggest(%q) = %q, want %q", word, got, want)
		}
	}
}
