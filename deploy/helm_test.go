package deploy_test

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const chart = "helm/gamut"

// manifest is as much of a Kubernetes object as the tests look at.
type manifest struct {
	Kind     string
	Metadata struct{ Name string }
	Data     map[string]string
	Spec     struct {
		Replicas *int
		Groups   any
		Template struct {
			Spec struct {
				Security   map[string]any `yaml:"securityContext"`
				Containers []struct {
					Env       []struct{ Name, Value string }
					Security  map[string]any `yaml:"securityContext"`
					Readiness any            `yaml:"readinessProbe"`
				}
			}
		}
	}
}

// render lints the chart, and returns its objects under their kinds and names.
func render(t *testing.T, flags ...string) map[string]manifest {
	t.Helper()
	flags = append(flags, "--set=image.name=gamut:test", "--kube-version=1.30.0")
	output(t, command(t, "helm", append([]string{"lint", "--strict", chart}, flags...)...))
	objects := map[string]manifest{}
	for text := range strings.SplitSeq(string(output(t, command(t, "helm", append([]string{"template", "gamut", chart}, flags...)...))), "\n---\n") {
		m := decode[manifest](t, []byte(text))
		objects[m.Kind+"/"+m.Metadata.Name] = m
	}
	return objects
}

func wantObjects(t *testing.T, objects map[string]manifest, want ...string) {
	t.Helper()
	want = append(want, "Deployment/gamut-api", "Deployment/gamut-worker", "HorizontalPodAutoscaler/gamut-api", "PodDisruptionBudget/gamut-api", "Service/gamut")
	slices.Sort(want)
	if got := slices.Sorted(maps.Keys(objects)); !slices.Equal(got, want) {
		t.Fatalf("the chart makes %q, want %q", got, want)
	}
}

func TestChartIsConfinedByDefault(t *testing.T) {
	t.Parallel()
	objects := render(t)
	wantObjects(t, objects, "HorizontalPodAutoscaler/gamut-worker", "Secret/gamut-postgres", "Service/gamut-postgres", "StatefulSet/gamut-postgres")
	for _, name := range []string{"Deployment/gamut-api", "Deployment/gamut-worker", "StatefulSet/gamut-postgres"} {
		spec := objects[name].Spec
		pod, container := spec.Template.Spec, spec.Template.Spec.Containers[0]
		if pod.Security["runAsNonRoot"] != true || container.Security["readOnlyRootFilesystem"] != true || container.Readiness == nil {
			t.Errorf("%s has the pod %+v", name, pod)
		}
		if spec.Replicas != nil {
			t.Errorf("an upgrade would reset the replicas of %s", name)
		}
	}
	password := objects["Secret/gamut-postgres"].Data["password"]
	if len(password) < 32 || password == render(t)["Secret/gamut-postgres"].Data["password"] {
		t.Errorf("the password %q is short or always the same", password)
	}
}

func TestChartTakesEveryOption(t *testing.T) {
	t.Parallel()
	objects := render(t,
		"--set=database.existingSecret=mine,ingress.host=gamut.example,ingress.tlsSecret=tls,monitoring.podMonitor=true",
		"--set=worker.autoscaling.enabled=false,worker.replicas=3",
		`--set-json=api.env={"GAMUT_MAX_RUNS": 1000000, "GAMUT_MAX_JOB_MEMORY": "1GiB"}`,
		"--set-file=monitoring.rules=prometheus/alerts.yml,monitoring.dashboards.job=grafana/dashboards/job.json")
	wantObjects(t, objects, "ConfigMap/gamut-dashboards", "Ingress/gamut", "PodMonitor/gamut", "PrometheusRule/gamut")

	env := objects["Deployment/gamut-api"].Spec.Template.Spec.Containers[0].Env
	if want := []struct{ Name, Value string }{{"DATABASE_URL", ""}, {"GAMUT_MAX_JOB_MEMORY", "1GiB"}, {"GAMUT_MAX_RUNS", "1000000"}}; !slices.Equal(env, want) {
		t.Errorf("the API has the variables %v, want %v", env, want)
	}
	if replicas := objects["Deployment/gamut-worker"].Spec.Replicas; replicas == nil || *replicas != 3 {
		t.Error("worker.replicas was ignored")
	}
	if !reflect.DeepEqual(objects["PrometheusRule/gamut"].Spec.Groups, decode[map[string]any](t, readFile(t, "prometheus/alerts.yml"))["groups"]) {
		t.Error("the rules changed on their way into the chart")
	}
	if objects["ConfigMap/gamut-dashboards"].Data["gamut-job.json"] != string(readFile(t, "grafana/dashboards/job.json")) {
		t.Error("a dashboard changed on its way into the chart")
	}
}

func TestChartRefusesUnsafeValues(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]string{"image.name=": "image.name", "image.name=gamut,ingress.host=gamut.example": "ingress.tlsSecret"} {
		out, err := command(t, "helm", "template", chart, "--kube-version=1.30.0", "--set", values).CombinedOutput()
		if err == nil || !strings.Contains(string(out), "set "+want) {
			t.Errorf("%s gave %v:\n%s", values, err, out)
		}
	}
}
