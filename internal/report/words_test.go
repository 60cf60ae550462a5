package report

import "testing"

func TestAShareIsNeverRoundedToNoneOrAll(t *testing.T) {
	for share, want := range map[float64]string{0: "0%", 1e-5: "under 0.01%", 0.994: "99%", 0.995: "over 99%", 1: "100%"} {
		if got := Percent(share); got != want {
			t.Errorf("%v is %s, want %s", share, got, want)
		}
	}
}
