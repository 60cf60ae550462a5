package behaviour

import "testing"

func TestCyclesBesideWanderingAreNoticed(t *testing.T) {
	for names, want := range map[[2]string]bool{
		{"pop cycles", "pop wanders"}:            true,
		{"cycling: y above 1", "irregular: y 0"}: true,
		{"pop cycles", "pop dies out"}:           false,
	} {
		if got := CyclesAndWanders([]Behaviour{{Name: names[0]}, {Name: names[1]}}); got != want {
			t.Errorf("%q: got %v", names, got)
		}
	}
}
