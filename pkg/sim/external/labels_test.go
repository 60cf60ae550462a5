package external

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

func TestALabelIsAnsweredAsText(t *testing.T) {
	p := protocolOf(t, []space.Parameter{within("a")}, sim.Output{Name: "y"}, sim.Output{Name: "regime", Choices: []string{"none", "cycle"}})
	for text, want := range map[string]string{
		`{"id": 7, "y": 2, "regime": "cycle"}`: `{"y":2,"regime":"cycle"}`,
		`{"id": 7, "outputs": [2, "none"]}`:    `{"y":2,"regime":"none"}`,
		`{"id": 7, "outputs": [2, 1]}`:         `{"y":2,"regime":"cycle"}`,
		`{"id": 7, "outputs": [2, null]}`:      "regime is not a finite number",
		`{"id": 7, "outputs": [2, 2]}`:         "not among its choices: none, cycle",
		"id,y,regime\n7,2,none\n":              `{"y":2,"regime":"none"}`,
		"id,y,regime\n7,2,chaos\n":             "not among the choices",
	} {
		answers, err := p.ReadAnswers([]byte(text))
		got := fmt.Sprint(err)
		if err == nil {
			again := testkit.Must(p.ReadAnswers(p.AppendAnswers(nil, []Answer{answers[0], answers[0]})))
			got = string(p.AppendReply(nil, again[1]))
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
	for _, printed := range []string{"starting\n2 cycle", "[1] 2\n[1] \"cycle\""} {
		if reply, err := p.readPrinted([]byte(printed)); err != nil || fmt.Sprint(reply) != "map[outputs:[2 cycle]]" {
			t.Errorf("%q gives %v, %v", printed, reply, err)
		}
	}
}

func TestLabelsThatAreNumbersSurviveABatch(t *testing.T) {
	p := protocolOf(t, []space.Parameter{within("a")}, sim.Output{Name: "peaks", Choices: []string{"1", "0"}})
	batch := []Answer{{ID: 1, Outputs: []float64{0}}, failed(2, "stiff"), {ID: 3, Outputs: []float64{1}}}
	if got, err := p.ReadAnswers(p.AppendAnswers(nil, batch)); err != nil || fmt.Sprint(got) != fmt.Sprint(batch) {
		t.Errorf("got %v, %v", got, err)
	}
}
