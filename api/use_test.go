package api_test

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"

	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/internal/worker"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
	"github.com/gamut-sim/gamut/pkg/kinds/explore"
)

func TestWhatAJobNeedsCannotBeDeletedBeforeItEnds(t *testing.T) {
	s := apitest.StartAPI(t, asIs)
	stop := s.StartWorker(t, worker.Defaults())
	earlier := s.Run(t, smallDesign)
	stop()
	dataset := testkit.Must(s.Client.Upload(t.Context(), []byte("a;b\r\n0,5;0,5\r\n"))).ID
	if again := testkit.Must(s.Client.Upload(t.Context(), []byte("a;b\r\n0,5;0,5\r\n"))).ID; again != dataset {
		t.Errorf("one table has the ids %s and %s", dataset, again)
	}
	const model = "{kind: simulate, model: {outputs: [{name: y, value: a + b}]}, " + unitSquare
	needs := map[string]string{
		"/v1/jobs/" + earlier:     submit(t, s.Client, model+", points: {job: "+earlier+"}}"),
		"/v1/datasets/" + dataset: submit(t, s.Client, model+", points: {dataset: '"+dataset+"'}}"),
	}
	for path, by := range needs {
		ask(t, s, "DELETE "+path, "").want(t, 409, by)
	}
	s.StartWorker(t, worker.Defaults())
	for path, by := range needs {
		ask(t, s, "GET /v1/jobs/"+by+"?wait=1m", "").want(t, 200, "succeeded")
		ask(t, s, "DELETE "+path, "").want(t, 204, "")
		ask(t, s, "GET /v1/jobs/"+by+"/files/runs.csv", "").want(t, 200, "a,b,y")
	}
}

func TestFinishedJobsAnswerAsTheEngineDoes(t *testing.T) {
	s, ctx := apitest.Start(t), t.Context()
	explored := s.Run(t, "{kind: explore, budget: {runs: 300}, samples: 300, model: {outputs: [{name: y, value: a*b}]}, "+unitSquare+"}")
	emulated := s.Run(t, `{kind: emulate, inputs: [a], outputs: [y], data: {csv: "a,y\n0,0\n0.3,0.2\n0.5,0.7\n0.8,0.9\n1,1"}}`)
	points := []byte("a,b\n0.25,0.5\n")

	request := job.SampleRequest{N: 5, Seed: 3, Where: "y > 0.3"}
	want := testkit.Must(explore.Sample(ctx, s.Client.Files(ctx, explored), request))
	drawn, rate, err := s.Client.Sample(ctx, explored, request, client.CSV)
	if err != nil || string(drawn) != string(want.Points.CSV()) || rate == nil || !reflect.DeepEqual(rate, want.HitRate) {
		t.Errorf("got the sample %s with the hit rate %v, %v", drawn, rate, err)
	}
	// For a and b even on 0 to 1, P(ab > y) = 1 − y + y·ln y.
	if p, err := s.Client.Probability(ctx, explored, "y > 0.3"); err != nil || math.Abs(p.Value-0.339) > p.Upper-p.Lower || p.Upper-p.Lower > 0.12 {
		t.Errorf("got the probability %+v, %v", p, err)
	}
	ask(t, s, "POST /v1/jobs/"+explored+"/probability", "{}").want(t, 422, "is required")
	ask(t, s, "POST /v1/jobs/"+explored+"/sample", `{"n": 5, "seed": 3, "where": "y > 0.3"}`, "Accept", "text/csv;q=0.5, application/json").
		want(t, 200, string(testkit.Must(json.Marshal(want))))
	density := testkit.Must(explore.Density(ctx, s.Client.Files(ctx, explored), points))
	if got := testkit.Must(s.Client.Density(ctx, explored, points, client.CSV)); string(got) != string(density.CSV()) {
		t.Errorf("got the density %s", got)
	}
	predicted := testkit.Must(emulate.Predict(ctx, s.Client.Files(ctx, emulated), points, true))
	if got := testkit.Must(s.Client.Predict(ctx, emulated, points, true, client.JSON)); string(got) != string(testkit.Must(json.Marshal(predicted))) {
		t.Errorf("got the prediction %s", got)
	}
	ask(t, s, "POST /v1/jobs/"+emulated+"/predict?gradient", string(points)).want(t, 200, string(predicted.CSV()))
	ask(t, s, "POST /v1/jobs/"+emulated+"/predict", "c\n1\n").want(t, 422, "points")
	ask(t, s, "POST /v1/jobs/"+emulated+"/sample", "n: 1").want(t, 422, "no proposal")

	// The emulator is in memory by now, but is still its owner's, and goes with its job.
	ada, bob := s.Token(t, "local"), s.Token(t, "bob")
	predict := "POST /v1/jobs/" + emulated + "/predict"
	ask(t, s, predict, string(points), "Authorization", "Bearer "+bob).want(t, 404, "")
	ask(t, s, "DELETE /v1/jobs/"+emulated, "", "Authorization", "Bearer "+ada).want(t, 204, "")
	ask(t, s, predict, string(points), "Authorization", "Bearer "+ada).want(t, 404, "")
}
