package deploy_test

import (
	"bufio"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/bench/service"
	"github.com/gamut-sim/gamut/internal/postgres/pgtest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/client"
)

const (
	parameters = `parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}]`
	quickJob   = `{kind: simulate, points: {sobol: 8}, model: {outputs: [{name: y, value: a}]}, ` + parameters + `}`
)

// longJobs outlast the test, and between them show every series of a job.
var longJobs = []string{
	`{kind: explore, model: {builtin: sir}, budget: {runs: 1000000}}`,
	`{kind: design, size: 30, method: exact, candidates: {grid: 12}, budget: {seconds: 600}, ` + parameters + `}`,
}

func TestPrometheusAnswersEveryQuery(t *testing.T) {
	t.Parallel()
	apitest.Program(t, "prometheus")
	service, targets := startService(t)
	prometheus := startPrometheus(t, targets)
	submit := func(spec string) string {
		status, err := service.Submit(t.Context(), []byte(spec), client.SubmitOptions{})
		testkit.Check(t, err)
		return status.ID
	}
	// Prometheus takes some seconds to find its targets, and the jobs would only burn those.
	prometheus.await([]string{`count(up == 1) == 2`}, []string{""}, func() {})
	ids := []string{submit(longJobs[0]), submit(longJobs[1])}

	// A rule on a metric that does not exist would never fire.
	metrics := regexp.MustCompile(`gamut_\w+`).FindAllString(string(readFile(t, "prometheus/alerts.yml")), -1)
	queries := slices.Concat(metrics, dashboardQueries(t, "service"), dashboardQueries(t, "job"))
	prometheus.await(queries, ids, func() { submit(quickJob) })

	// On a busy machine a scrape may time out, and make an alert pend for a moment.
	prometheus.await([]string{`absent(ALERTS)`}, []string{""}, func() {})
	rules := decode[struct {
		Data struct {
			Groups []struct {
				Rules []struct{ Name, Health string }
			}
		}
	}](t, prometheus.get("rules")).Data.Groups[0].Rules
	for _, rule := range rules {
		if rule.Health != "ok" {
			t.Errorf("the rule %s is %s", rule.Name, rule.Health)
		}
	}
	t.Logf("%d queries have data, and %d rules are quiet", len(queries), len(rules))
}

// startService runs compose's api, worker and login on loopback. It returns a
// client with login's token, and each service's metrics address.
func startService(t *testing.T) (*client.Client, map[string]string) {
	bin := t.TempDir()
	gamut, err := service.Build(t.Context(), bin)
	testkit.Check(t, err)
	s := newStack(t)
	s.env = []string{
		"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"), "DATABASE_URL=" + pgtest.New(t).URL,
		"GAMUT_LISTEN=127.0.0.1:0", "GAMUT_METRICS_LISTEN=127.0.0.1:0", "GOMAXPROCS=1",
	}
	const metrics = `serving metrics.*http://([\d.:]+)`
	api := start(t, s.command("api", gamut), metrics, `serving the API.*(http://[\d.:]+)`)
	worker := start(t, s.command("worker", gamut), metrics)

	login := string(output(t, s.command("login")))
	password := "GRAFANA_PASSWORD=" + string(readFile(t, filepath.Join(s.folder, "grafana", "password")))
	token, ok := strings.CutSuffix(strings.TrimPrefix(login, "GAMUT_TOKEN="), "\n"+password)
	if !ok {
		t.Fatalf("login printed %q", login)
	}
	return client.New(api[1], token), map[string]string{"api": api[0], "worker": worker[0]}
}

// start runs cmd until the test ends. It reads the log until each pattern has
// matched in turn, and returns what they captured.
func start(t *testing.T, cmd *exec.Cmd, patterns ...string) (found []string) {
	t.Helper()
	log, err := cmd.StderrPipe()
	testkit.Check(t, err)
	testkit.Check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	var seen []string
	for lines := bufio.NewScanner(log); len(found) < len(patterns); {
		if !lines.Scan() {
			t.Fatalf("%v ended:\n%s", cmd, strings.Join(seen, "\n"))
		}
		seen = append(seen, lines.Text())
		if match := regexp.MustCompile(patterns[len(found)]).FindStringSubmatch(lines.Text()); match != nil {
			found = append(found, match[1])
		}
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return found
}

type prometheus struct {
	t   *testing.T
	url string
}

// startPrometheus uses our configuration and rules, but quickened, and with
// loopback addresses in place of the names that only compose's network knows.
func startPrometheus(t *testing.T, targets map[string]string) prometheus {
	folder := t.TempDir()
	testkit.Check(t, os.CopyFS(folder, os.DirFS("prometheus")))
	file := filepath.Join(folder, "prometheus.yml")
	config := decode[map[string]any](t, readFile(t, file))
	config["global"] = map[string]string{"scrape_interval": "500ms", "evaluation_interval": "500ms"}
	for _, scrape := range config["scrape_configs"].([]any) {
		scrape := scrape.(map[string]any)
		discovery := scrape["dns_sd_configs"].([]any)[0].(map[string]any)
		scrape["static_configs"] = []any{map[string]any{"targets": []string{targets[discovery["names"].([]any)[0].(string)]}}}
		delete(scrape, "dns_sd_configs")
	}
	text, err := yaml.Marshal(config)
	testkit.Check(t, err)
	testkit.Check(t, os.WriteFile(file, text, 0o600))
	cmd := command(t, "prometheus", "--config.file="+file, "--storage.tsdb.path="+filepath.Join(folder, "data"), "--web.listen-address=127.0.0.1:0")
	return prometheus{t, "http://" + start(t, cmd, `Listening on.*address=([\d.:]+)`)[0]}
}

// await fails unless each query comes to give a number for one of the jobs. It
// calls between before each try.
func (p prometheus) await(queries, jobIDs []string, between func()) {
	p.t.Helper()
	empty := map[string]bool{}
	for _, query := range queries {
		empty[query] = true
	}
	for began := time.Now(); len(empty) > 0; time.Sleep(500 * time.Millisecond) {
		if time.Since(began) > 2*time.Minute {
			p.t.Fatalf("no data for\n%s", strings.Join(slices.Sorted(maps.Keys(empty)), "\n"))
		}
		between()
		for _, id := range jobIDs {
			grafana := strings.NewReplacer("$job_id", id, "$__rate_interval", "20s", "$__interval", "1s", "$__range", "15m")
			maps.DeleteFunc(empty, func(query string, _ bool) bool { return p.hasNumber(grafana.Replace(query)) })
		}
	}
}

func (p prometheus) hasNumber(query string) bool {
	answer := decode[struct {
		Error string
		Data  struct{ Result []struct{ Value []any } }
	}](p.t, p.get("query?query="+url.QueryEscape(query)))
	if answer.Error != "" {
		p.t.Fatalf("%s: %s", query, answer.Error)
	}
	return slices.ContainsFunc(answer.Data.Result, func(series struct{ Value []any }) bool { return series.Value[1] != "NaN" })
}

// get returns nothing while Prometheus is starting.
func (p prometheus) get(path string) []byte {
	response, err := http.Get(p.url + "/api/v1/" + path)
	testkit.Check(p.t, err)
	defer response.Body.Close()
	if response.StatusCode == http.StatusServiceUnavailable {
		return nil
	}
	body, err := io.ReadAll(response.Body)
	testkit.Check(p.t, err)
	return body
}

// dashboardQueries returns those of a dashboard's panels and variables.
func dashboardQueries(t *testing.T, name string) (queries []string) {
	board := decode[struct {
		Panels     []struct{ Targets []struct{ Expr string } }
		Templating struct {
			List []struct{ Type, Query string }
		}
	}](t, readFile(t, "grafana/dashboards/"+name+".json"))
	for _, panel := range board.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr)
		}
	}
	if len(queries) == 0 {
		t.Fatalf("the dashboard %s has no queries", name)
	}
	for _, variable := range board.Templating.List {
		if variable.Type == "query" {
			queries = append(queries, regexp.MustCompile(`label_values\((\w+), (\w+)\)`).ReplaceAllString(variable.Query, `$1{$2!=""}`))
		}
	}
	return queries
}
