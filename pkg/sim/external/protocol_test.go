package external

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

func TestARunKeepsItsTypesAndOrder(t *testing.T) {
	p := protocolOf(t, []space.Parameter{
		within("β"), {Name: "n", Min: new(1.0), Max: new(8.0), Type: "integer"},
		{Name: "policy", Choices: []string{"none", `="a,b"`}}, {Name: "id", Value: new(1e-7)},
	}, sim.Output{Name: "y"})
	runs := p.Runs(&sim.Batch{First: 7, Points: rows.Of([]float64{0.25, 2, 1, 1e-7}), Seeds: []int32{123}, Derivatives: sim.Exact})
	line := p.AppendRun(nil, runs[0])
	if want := `{"id":7,"seed":123,"parameters":{"β":0.25,"n":2,"policy":"=\"a,b\"","id":1e-07},"derivatives":["β"]}`; string(line) != want {
		t.Errorf("got %s", line)
	}
	for _, batch := range [][]Run{{}, {runs[0], {8, 9, []float64{0.5, 3, 0, 1e-7}, runs[0].By}}} {
		if read, err := p.ReadBatch(p.AppendBatch(nil, batch)); err != nil || !reflect.DeepEqual(read, batch) {
			t.Errorf("read back %v, %v", read, err)
		}
	}
	if got := string(p.Sheet(runs).CSV()); got != "run_id,seed,β,n,policy,id\n7,123,0.25,2,\"'=\"\"a,b\"\"\",1e-07\n" {
		t.Errorf("got %s", got)
	}
}

// withSeries has the parameters a and b, the output y and the series s of two.
func withSeries(t testing.TB) *Protocol {
	return protocolOf(t, []space.Parameter{within("a"), within("b")}, sim.Output{Name: "y"}, sim.Output{Name: "s", Length: 2})
}

func TestAnswersAsPeopleWriteThem(t *testing.T) {
	const plain, slopes = "[{7 [1.5 2 3] [] }]", "[{7 [1.5 2 3] [NaN 4 5 NaN NaN NaN] }]"
	for text, want := range map[string]string{
		`{"id": 7, "outputs": {"y": 1.5, "s": [2, 3], "extra": "x"}}`:                                 plain,
		"\ufeff" + `[{"id": 7.0, "y": 1.5, "s": [2, 3], "error": null}]`:                              plain,
		`{"id": [7], "outputs": {"y": [1.5], "s": [2, 3]}, "derivatives": ["a"]}`:                     plain,
		`{"state": "waiting", "runs": [{"id": 7, "seed": 1, "outputs": [1.5, 2, 3]}]}`:                plain,
		`{"id": 7, "outputs": [1.5, 2, 3], "error": ""}`:                                              plain,
		`{"id": 7, "outputs": [1.5, 2, 3], "derivatives": {"y": {"b": 4}, "s": {"a": [5, NaN]}}}`:     slopes,
		`{"id": 7, "outputs": [1.5, -Infinity, 3]}` + "\n" + `{"id": 8, "outputs": [1e999, true, 3]}`: "[{7 [] [] s[0] is not a finite number} {8 [] [] y is not a finite number}]",
		`{"id": 7, "error": "NaN in \"inf\"\n\u0000 step"}`:                                           `[{7 [] [] NaN in "inf" step}]`,
		`{"id": 7, "error": "\u0000"}`:                                                                "[{7 [] [] failed}]",
		`{"id": 7, "outputs": {"Y": 1.5}}`:                                                            `[0]: the answer has no output "y"; it has ["Y"]`,
		`{"id": 7, "outputs": {"y": "1.5", "s": [2, 3]}} {"id": 8, "y": 1, "s": [2]}`:                 "[0]: y is \"1.5\", not a number\n[1]: s has 1 value, and the spec wants 2",
		`{"id": 7, "outputs": [1, 2, 3], "derivatives": {"y": {"c": 1}}}`:                             `no parameter`,
		`{"id": 7.5, "outputs": [1, 2, 3]}`:                                                           `must be an object with the "id"`,
		`{"id": 7, "outputs": [1, 2, 3]} {'id': 8}`:                                                   "[1]: is not JSON",
		"id,seed,a,y,s[0],s[1],error\n7,1,0.5,1.5,2,3,\n":                                             plain,
		"Results\nID;Y;s[0];s[1];dy/db;ds[0]/da;error\r\n7;1,5;2;3;4;5;NA\r\n":                        slopes,
		"id,y,s[0],s[1],error\n7,oops,,,out of memory\n8,NaN,2,3,\n9,1,2,3,0":                         "[{7 [] [] out of memory} {8 [] [] y is not a finite number} {9 [1 2 3] [] }]",
		"id,error\n7,diverged":            "[{7 [] [] diverged}]",
		"id,y,s[0],s[1]\n7,1,2,3\n8,,2,3": `row 3, column "y": is blank`,
		"id,y,s[0]\n7,1,2":                `no column "s[1]"`,
		"id,y,s[0],s[1]\n-1,1,2,3":        `row 2, column "id": is not the id`,
	} {
		answers, err := withSeries(t).ReadAnswers([]byte(text))
		if got := fmt.Sprint(brief(answers...)); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %s, %v\nwant %s", text, got, err, want)
		}
	}
}

func TestAnAnswerSurvivesJSON(t *testing.T) {
	p := withSeries(t)
	rapid.Check(t, func(t *rapid.T) {
		answer := Answer{ID: 7, Outputs: rapid.SliceOfN(rapid.Float64(), 3, 3).Draw(t, "outputs")}
		for i, slope := range rapid.SliceOfN(rapid.OneOf(rapid.Float64(), rapid.Just(math.NaN())), 6, 6).Draw(t, "slopes") {
			p.setDerivative(&answer, i/2, i%2, slope)
		}
		text := p.AppendReply(nil, answer)
		if got, err := p.ReadAnswers(text); err != nil || fmt.Sprint(got) != fmt.Sprint([]Answer{answer}) {
			t.Fatalf("%s gave %v, %v", text, got, err)
		}
		batch := []Answer{failed(9, "stiff"), answer, {ID: 3, Outputs: []float64{1, 2, 3}, DerivativesError: "no adjoint"}}
		text = p.AppendAnswers(nil, batch)
		if got, err := p.ReadAnswers(text); err != nil || fmt.Sprint(got) != fmt.Sprint(batch) {
			t.Fatalf("%s gave %v, %v", text, got, err)
		}
	})
}

func TestWhatAProgramPrints(t *testing.T) {
	const plain = "{0 [1.5 2 3] [] }"
	p := withSeries(t)
	for printed, want := range map[string]string{
		"1.5 2 3":                           plain,
		"step\n100\n(1.5, [2.0, 3e0])\r\n":  plain,
		"loading\n1.5\n2\n3\n\n":            plain,
		"[1] 1.5 2.0\n[3] 3.0":              plain,
		"  0.15D+01\t2;3":                   plain,
		"{\n \"y\": 1.5,\n \"s\": [2,3]\n}": plain,
		"{\"error\": \"no cache\"}\n50%\r{\"outputs\": [1.5, 2, 3]}\ndone in\n12": plain,
		"1.5 -nan 3":            "s[0] is not a finite number",
		`{"error": "diverged"}`: "{0 [] [] diverged}",
		"":                      "printed nothing",
		"1.5 2":                 "printed 2 numbers, and the spec wants 3",
		"0\n1.5\n2\n3":          "printed 4 numbers",
		"1,5 2,0 3,0":           "printed 6 numbers",
		"1.5 2 3\nSegfault":     `its last line is "Segfault"`,
	} {
		reply, err := p.readPrinted([]byte(printed))
		var answer Answer
		if err == nil {
			answer, err = p.read(0, reply)
		}
		if got := fmt.Sprintln(brief(answer)[0], err); !strings.Contains(got, want) {
			t.Errorf("%q gave %s, want %s", printed, got, want)
		}
	}
}

func TestLogLinesAreToldFromReplies(t *testing.T) {
	r := resident{form: form{Protocol: protocolOf(t, []space.Parameter{within("a")}, sim.Output{Name: "y"})}, previous: 6}
	for line, want := range map[string]string{
		`{"id": 7, "outputs": {"y": 1}}`:         "reply",
		`....{"id": 7, "y": 1}`:                  "reply",
		`{"id": 7, "error": "diverged"}`:         "reply",
		`{"id":7,"seed":1,"parameters":{"a":1}}`: "log",
		`{'id': 7, 'parameters': {'a': 1}}`:      "log",
		`{"id": 6, "outputs": {"y": 1}}`:         "log",
		`{"level": "warn", "error": "slow"}`:     "log",
		`{"step": 3, "y": 0.5}`:                  "log",
		`writing outputs to {dir}`:               "log",
		`{"outputs": {"y": 1}}`:                  "error",
		`{"y": 1}`:                               "error",
		`{"id": 8, "outputs": {"y": 1}}`:         "error",
		`{"id": 7, "output": {"y": 1}}`:          "error",
		`{"id": 7, "Y": 1}`:                      "error",
		`{"id": 7, "message": "started"}`:        "log",
		`{'id': 7, 'outputs': {'y': 1}}`:         "error",
		`{"id": 7, "outputs": {"y": 1`:           "error",
	} {
		reply, err := r.replyIn([]byte(line), 7)
		if (reply != nil) != (want == "reply") || (err != nil) != (want == "error") {
			t.Errorf("%s gave %v, %v, and is a %s", line, reply, err, want)
		}
	}
}

func FuzzReadAnswers(f *testing.F) {
	f.Add([]byte(`{"id": 7, "outputs": [1.5, NaN, 3], "derivatives": {"y": {"b": 4}}}`))
	f.Add([]byte("id,y,s[0],s[1],dy/da,error\n7,1,2,3,4,\n"))
	p := withSeries(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = p.readPrinted(data)
		answers, err := p.ReadAnswers(data)
		for _, a := range answers {
			if err == nil && a.Error == "" && (len(a.Outputs) != 3 || p.checked(a).Error != "") {
				t.Errorf("took %v for a success", a)
			}
		}
	})
}

// brief shows the fields of answers that the cases spell out.
func brief(answers ...Answer) (shown []string) {
	for _, a := range answers {
		shown = append(shown, fmt.Sprintf("{%d %v %v %s}", a.ID, a.Outputs, a.Jacobian, a.Error))
	}
	return shown
}
