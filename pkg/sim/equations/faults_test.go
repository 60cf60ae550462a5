package equations_test

import (
	"os"
	"strings"
	"testing"
)

func TestFaults(t *testing.T) {
	text, err := os.ReadFile("testdata/faults.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range strings.Split(strings.TrimSpace(string(text)), "\n\n")[1:] {
		lines := strings.Split(c, "\n! ")
		_, err := tryCompile(t, lines[0], "a")
		if err == nil {
			t.Errorf("accepted:\n%s", c)
			continue
		}
		got, want := strings.Split(err.Error(), "\n"), lines[1:]
		for i := range max(len(got), len(want)) {
			if len(got) != len(want) || !strings.HasPrefix(got[i], want[i]) {
				t.Errorf("%s\ngot:\n%v", c, err)
				break
			}
		}
	}
}

func TestAParameterMayBeCalledTOnlyInAFormula(t *testing.T) {
	near(t, "t", compile(t, outputs("2*t"), "t").values(t, 4)[0], 8, 0)
	_, err := tryCompile(t, "steps: 1\nstates: [{name: x, initial: 0, next: t}]"+outputs("x"), "t")
	if err == nil || !strings.Contains(err.Error(), "parameters[0] needs another name") {
		t.Errorf("error = %v", err)
	}
}
