package terminal

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/gamut-sim/gamut/pkg/driver"
)

func TestPlain(t *testing.T) {
	for text, want := range map[string]string{
		"β\t≤ 1\r\n":     "β\t≤ 1\n",
		"\x1b[2Ja\rb\a":  `\u001b[2Ja\u000db\u0007`,
		"\u009b1m\u202e": `\u009b1m\u202e`,
		"\x9b1m":         "\ufffd1m",
	} {
		if got := Plain(text); got != want {
			t.Errorf("Plain(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestPlainKeepsTheMeaningOfJSON(t *testing.T) {
	const label = "a\x1b\x7f\u009b\u202e\r\nb"
	encoded, _ := json.Marshal(label)
	var got string
	if err := json.Unmarshal([]byte(Plain(string(encoded))), &got); err != nil || got != label {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWrap(t *testing.T) {
	if got, want := wrap("ββ bb c dddddd e\n\nf", 5), "ββ bb\nc\ndddddd\ne\n\nf"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTimeLeftGoesByThePaceSinceAResume(t *testing.T) {
	var p pace
	p.add(driver.Progress{Fraction: 0.5, Seconds: 1000})
	if got := p.String(); strings.Contains(got, "left") {
		t.Errorf("one report gives %q", got)
	}
	p.add(driver.Progress{Phase: "learning", Fraction: 0.75, Seconds: 1090, Runs: 7500, Entropy: new(1.25)})
	if got, want := p.String(), " 75%  1m30s left  learning  7,500 runs  entropy 1.250"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDuration(t *testing.T) {
	for d, want := range map[time.Duration]string{
		12345 * time.Microsecond: "12ms", 59600 * time.Millisecond: "1m00s", 125 * time.Minute: "2h05m", 80 * time.Hour: "3d",
	} {
		if got := Duration(d); got != want {
			t.Errorf("Duration(%v) = %q, want %q", d, got, want)
		}
	}
}
