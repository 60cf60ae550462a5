package api_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/api"
	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
)

func TestCheckAnswersAsSubmitWouldAndStoresNothing(t *testing.T) {
	s := apitest.StartAPI(t, func(c *api.Config) { c.Limits.Runs = 5 })
	mine, theirs := s.Token(t, "me"), s.Token(t, "them")
	dataset, err := client.New(s.URL, mine).Upload(t.Context(), []byte("x\n0.1\n0.2\n"))
	if err != nil {
		t.Fatal(err)
	}
	spec := "kind: simulate\nparameters: [{name: x, min: 0, max: 1}]\nmodel: {outputs: [{name: y, value: x}]}\npoints: {dataset: " + dataset.ID + "}\n"
	check := func(token, spec string) (check job.Check) {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/v1/check", strings.NewReader(spec))
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if err := json.NewDecoder(response.Body).Decode(&check); err != nil || response.StatusCode != http.StatusOK {
			t.Fatal(response.Status, err)
		}
		return check
	}
	const onEdges = `{kind: simulate, points: {sobol: 2}, model: {builtin: sir, agents: {network: {edges: {csv: "1,2\n2,3\n"}}}}}`
	if got := check(mine, onEdges); got.Network == nil || *got.Network != (job.NetworkSize{Agents: 3, Edges: 2}) {
		t.Errorf("a network gave %+v", got)
	}
	if got := check(mine, spec); !got.Valid || got.Runs != 2 {
		t.Errorf("a good spec gave %+v", got)
	}
	if got := check(theirs, spec); got.Valid || len(got.Errors) != 1 || got.Errors[0].Line != 4 {
		t.Errorf("another owner's dataset gave %+v", got)
	}
	if got := check(mine, spec+"replicates: 3"); got.Valid || len(got.Errors) != 1 || !strings.Contains(got.Errors[0].Message, "max-runs") {
		t.Errorf("too many runs gave %+v", got)
	}
	if page, err := client.New(s.URL, mine).Jobs(t.Context(), job.Filter{}); err != nil || len(page.Jobs) > 0 {
		t.Errorf("checking stored %+v (%v)", page, err)
	}
}
