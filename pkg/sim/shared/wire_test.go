package shared

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// A field that is added to sim.Answers fails this test until it is sent too.
func TestEveryPartOfAnAnswerIsSent(t *testing.T) {
	want := new(sim.Answers)
	samples := []any{rows.Matrix{Rows: 1, Cols: 2, Data: []float64{0.1, -3}}, []float64{7}, []string{"a note"}, map[int]string{0: "a reason"}}
	for field, value := range reflect.ValueOf(want).Elem().Fields() {
		for _, sample := range samples {
			if reflect.TypeOf(sample) == field.Type {
				value.Set(reflect.ValueOf(sample))
			}
		}
		if value.IsZero() && field.Name != "Calls" { // which only an external model has
			t.Fatalf("there is no sample of %s", field.Name)
		}
	}
	share := job.Share{Terms: new(job.Terms), Runs: []job.SharedRun{{Point: numeric.Pack([]float64{1})}}}
	sent := testkit.Must(answer(func(*sim.Batch) (*sim.Answers, error) { return want, nil }, share))
	var received job.SharedAnswer
	testkit.Check(t, json.Unmarshal(testkit.Must(json.Marshal(sent[0])), &received))
	if got := unpacked(received); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
