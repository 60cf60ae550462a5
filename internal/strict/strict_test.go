package strict

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

type item struct {
	Name  string   `json:"name"`
	Value string   `json:"value"`
	Min   *float64 `json:"min"`
}

type document struct {
	Runs  int               `json:"runs"`
	On    bool              `json:"on"`
	Items []item            `json:"items"`
	Names map[string]string `json:"names"`
}

func TestEverySavedFormReadsAsWritten(t *testing.T) {
	const text = "runs: 1e4\non: true\nitems:\n  - {name: y, value: 1e-3, min: 0}\n  - {name: β😀, value: 007}\nnames: {N: on}\n"
	want := document{10000, true, []item{{"y", "1e-3", new(0.0)}, {"β😀", "007", nil}}, map[string]string{"N": "on"}}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	for form, saved := range map[string]string{
		"plain":   text,
		"windows": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
		"utf-16":  wide,
		"marked":  "---\n" + strings.Replace(text, "1e4", "10_000", 1) + "---\n",
		"json": "{\n\t\"runs\": 10000, \"on\": true, \"names\": {\"N\": \"on\"},\n\t" +
			`"items": [{"name": "y", "value": "1e-3", "min": 0}, {"name": "\u03b2\ud83d\ude00", "value": "007", "min": null}]}`,
	} {
		var got document
		if err := Decode([]byte(saved), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", form, got, err)
		}
	}
}

// An escaped surrogate pair is no YAML, so it sends a document down another path.
func TestJSONReadsAlikeWhetherOrNotItIsYAML(t *testing.T) {
	const text = `{"face": "😀", "all": [null, true, 0, -0, -7, 1.5, 1e3, 1E-2, 9007199254740993, 1e30, 100000000000000000000, "1", "null", {}, []]}`
	want, err := Plain([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Plain([]byte(strings.Replace(text, "😀", `\ud83d\ude00`, 1))); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, %v; want %#v", got, err, want)
	}
}

func TestFaultsAreAllListed(t *testing.T) {
	for text, want := range map[string][]string{
		"rnus: 1\non: maybe\nitems: [{min: .nan}, 3]": {
			`rnus: is not a known field; did you mean "runs"?`, `on: must be true or false, not "maybe"`,
			"items[0].min: must be a finite number", "items[1]: must be a mapping",
		},
		"runs: 1.5\nruns: 2":                       {"runs: must be a whole number", "runs: is given twice"},
		"items: [{name: c, value: series(I, 40)}]": {`items[0].value: YAML splits this expression at its comma; quote it: "series(I, 40)"`},
		"runs: 1\n---\nruns: 2":                    {"second document"},
		"# nothing":                                {"empty"},
		"runs: [1":                                 {"line 1"},
	} {
		err := Decode([]byte(text), new(document))
		if err == nil {
			t.Fatalf("%q was accepted", text)
		}
		lines := strings.Split(err.Error(), "\n")
		if len(lines) != len(want) {
			t.Fatalf("%q gave\n%v", text, err)
		}
		for i := range want {
			if !strings.Contains(lines[i], want[i]) {
				t.Errorf("%q gave %q, want %q", text, lines[i], want[i])
			}
		}
	}
}

func TestAliasesCannotMultiplyADocument(t *testing.T) {
	text := "items: [&a {value: " + strings.Repeat("x", 1<<16) + "}" + strings.Repeat(", *a", 1000) + "]"
	if err := Decode([]byte(text), new(document)); err == nil || !strings.Contains(err.Error(), "aliases") {
		t.Errorf("got %v", err)
	}
}
