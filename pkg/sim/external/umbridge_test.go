package external

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// serveBridge serves (a·b, scale·c; a + c²) of the vectors (a; b, c). It gives nan
// for a = 1, refuses a = 2, and drops the connection for a = 3.
func serveBridge(t *testing.T, support string) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var q struct {
			Name          string
			Config        struct{ Scale float64 }
			Input         [][]float64
			InWrt, OutWrt int
			Sens, Vec     []float64
		}
		_ = json.NewDecoder(r.Body).Decode(&q)
		if fixed, ok := map[string]string{
			"/Info":        `{"protocolVersion": 1.0, "models": ["forward"]}`,
			"/ModelInfo":   `{"support": {"Evaluate": true, "` + support + `": true}}`,
			"/InputSizes":  `{"inputSizes": [1, 2]}`,
			"/OutputSizes": `{"outputSizes": [2, 1]}`,
		}[r.URL.Path]; ok {
			fmt.Fprint(w, fixed)
			return
		}
		a, b, c := q.Input[0][0], q.Input[1][0], q.Input[1][1]
		jacobian := [3][3]float64{{b, a, 0}, {0, 0, q.Config.Scale}, {1, 0, 2 * c}}
		ins, outs := [][]int{{0}, {1, 2}}[q.InWrt], [][]int{{0, 1}, {2}}[q.OutWrt]
		var output any = [][]float64{{a * b, q.Config.Scale * c}, {a + c*c}}
		switch {
		case a == 1:
			fmt.Fprint(w, `{"output": [[0, nan], [-inf]]}`)
			return
		case a == 2, q.Name != "forward", r.URL.Path != "/Evaluate" && r.URL.Path != "/"+support:
			http.Error(w, `{"error": {"type": "InvalidInput", "message": "a is too large"}}`, http.StatusBadRequest)
			return
		case a == 3:
			panic(http.ErrAbortHandler)
		case q.Sens != nil:
			output = times(ins, outs, q.Sens, func(in, out int) float64 { return jacobian[out][in] })
		case q.Vec != nil:
			output = times(outs, ins, q.Vec, func(out, in int) float64 { return jacobian[out][in] })
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"output": output})
	}))
	t.Cleanup(server.Close)
	return server
}

func times(rows, columns []int, v []float64, at func(row, column int) float64) []float64 {
	product := make([]float64, len(rows))
	for i, row := range rows {
		for j, column := range columns {
			product[i] += at(row, column) * v[j]
		}
	}
	return product
}

func bridgeProtocol(t *testing.T) *Protocol {
	return protocolOf(t, []space.Parameter{within("a"), within("b"), within("c")}, sim.Output{Name: "y"}, sim.Output{Name: "s", Length: 2})
}

func TestUMBridgeGivesOutputsAndTheDerivativesThatItOffers(t *testing.T) {
	const jacobian = "[6 5 0 0 0 10 1 0 14]"
	for support, want := range map[string]string{"Gradient": jacobian, "ApplyJacobian": jacobian, "ApplyHessian": ""} {
		p := bridgeProtocol(t)
		newProgram, err := UMBridge{URL: serveBridge(t, support).URL + "/", Config: []byte(`{"scale": 10}`)}.Connect(t.Context(), p)
		if err != nil {
			t.Fatal(err)
		}
		pool := NewPool(newProgram, Options{Parallel: 2})
		local, err := OpenLocal(filepath.Join(t.TempDir(), "journal"), p, pool)
		if err != nil {
			t.Fatal(err)
		}
		points := rows.Of([]float64{5, 6, 7}, []float64{1, 0, 0}, []float64{2, 0, 0}, []float64{3, 0, 0})
		answers, err := local.Run(t.Context(), &sim.Batch{Points: points, Seeds: make([]int32, 4), Derivatives: sim.Exact})
		pool.Close()
		if err := errors.Join(err, local.Close()); err != nil {
			t.Fatal(err)
		}
		const rest = "[30 70 54] 5 map[1:s[0] is not a finite number 2:/Evaluate gave 400 Bad Request: a is too large 3:the server dropped the connection]"
		if got := fmt.Sprint(answers.Outputs.Row(0), answers.Calls, answers.Failures); got != rest {
			t.Errorf("%s: got %s", support, got)
		}
		if want == "" && (answers.Jacobians.Rows > 0 || len(answers.Notes) != 1) || want != "" && fmt.Sprint(answers.Jacobians.Row(0)) != want {
			t.Errorf("%s: got the derivatives %v and the notes %v", support, answers.Jacobians, answers.Notes)
		}
	}
}

func TestUMBridgeWritesWholeNumbersAsFloats(t *testing.T) {
	_, unit := vectors{2}.unit(1)
	got := testkit.Must(json.Marshal([]any{vectors{1, 3}.split([]float64{3, -0.25, 1e21, 2e6}), unit}))
	if want := "[[[3.0],[-0.25,1e+21,2e+06]],[0.0,1.0]]"; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestUMBridgeKeepsTheServersReasons(t *testing.T) {
	for want, refuse := range map[string]http.HandlerFunc{
		"mesh is tangled": func(w http.ResponseWriter, _ *http.Request) {
			w.Header()["EXCEPTION_WHAT"] = []string{"mesh is tangled"}
			w.WriteHeader(http.StatusInternalServerError)
		},
		"no adjoint":    func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"error": {"message": "no adjoint"}}`) },
		"its own words": func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "its own words", http.StatusBadGateway) },
	} {
		for _, path := range []string{"/Evaluate", "/Gradient"} {
			routes := http.NewServeMux()
			routes.Handle("/", serveBridge(t, "Gradient").Config.Handler)
			routes.Handle(path, refuse)
			server, p := httptest.NewServer(routes), bridgeProtocol(t)
			program := testkit.Must(UMBridge{URL: server.URL}.Connect(t.Context(), p))()
			answers, err := program.Call(t.Context(), Run{Point: []float64{5, 6, 7}, By: []int{0}})
			answer := answers[0]
			got := fmt.Sprint(err)
			if path == "/Gradient" {
				var stored object
				_ = json.Unmarshal(p.AppendReply(nil, answer), &stored)
				got = fmt.Sprint(p.Collect(&sim.Batch{Derivatives: sim.Exact}, []Answer{testkit.Must(p.read(0, stored))}, 1).Notes)
			}
			if !strings.Contains(got, want) {
				t.Errorf("%s: got %s, want %s", path, got, want)
			}
			program.Close()
			server.Close()
		}
	}
}

func TestAUMBridgeModelThatDoesNotFitIsRefused(t *testing.T) {
	url, y := serveBridge(t, "Gradient").URL, sim.Output{Name: "y"}
	for want, c := range map[string]struct {
		UMBridge
		*Protocol
	}{
		"inputs of sizes [1 2], and the spec has 2": {UMBridge{URL: url}, withSeries(t)},
		"outputs of sizes [2 1]":                    {UMBridge{URL: url}, protocolOf(t, bridgeProtocol(t).space.Parameters(), y)},
		`which are ["forward"]`:                     {UMBridge{URL: url, Model: "posterior"}, bridgeProtocol(t)},
		`the choices of "act" are labels`:           {UMBridge{URL: url}, newBench(t).protocol},
		"must be like http://":                      {UMBridge{URL: strings.TrimPrefix(url, "http://")}, bridgeProtocol(t)},
	} {
		if _, err := c.Connect(t.Context(), c.Protocol); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAUMBridgeServerThatHasGoneFailsNoRun(t *testing.T) {
	server := serveBridge(t, "Gradient")
	newProgram, err := UMBridge{URL: server.URL}.Connect(t.Context(), bridgeProtocol(t))
	if err != nil {
		t.Fatal(err)
	}
	b := newProgram().(*bridge)
	b.Close()
	b.retryFor = 0
	server.Close()
	_, err = b.Call(t.Context(), Run{Point: []float64{5, 6, 7}})
	if _, ofTheRun := errors.AsType[*Failure](err); err == nil || ofTheRun {
		t.Errorf("got %v", err)
	}
}
