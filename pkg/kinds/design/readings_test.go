package design_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
)

// Sites a, b and c read one signal, c with the least noise, and d another.
func readings(rows int) string {
	r, text := rand.New(rand.NewPCG(1, 2)), "date,hour,a,b,c,d"
	for row := range rows {
		signal := 3 * r.NormFloat64()
		text += fmt.Sprintf(";day %d,%d", row/24, row%24)
		for _, x := range []float64{signal + r.NormFloat64(), signal + r.NormFloat64(), signal + 0.1*r.NormFloat64(), 2 * r.NormFloat64()} {
			if text += ","; r.Float64() > 0.2 {
				text += fmt.Sprintf("%.4f", x)
			}
		}
	}
	return kindtest.Inline(text)
}

func TestSensorsFromReadings(t *testing.T) {
	b := kindtest.New(t)
	for rest, want := range map[string]string{
		"size: 2": "index,name\n2,c\n3,d\n",
		"size: 2\nforbid: {csv: \"name\\nd\\na\"}": "index,name\n1,b\n2,c\n",
		"size: 1\nsites: [d, b]":                   "index,name\n1,b\n",
	} {
		out := b.Run("", "kind: design\nreadings: %s\n%s", readings(500), rest)
		lines := strings.SplitAfter(string(out.Files[job.DesignFile]), "\n")
		if slices.Sort(lines[1:]); strings.Join(lines, "") != want {
			t.Errorf("%s gave %q", rest, lines)
		}
	}
	b.Refuses("kind: design\nsize: 1\nreadings: "+kindtest.Inline("date,site,value;mon,a,1;mon,b,2;tue,a,3"), "pivoted")
	b.Refuses("kind: design\nsize: 1\nreadings: "+kindtest.Inline("a,b;1,;2,2;4,"), `"b" needs at least 3 readings`)
	b.Refuses("kind: design\nsize: 1\nreadings: "+kindtest.Inline("a,b;1,3;2,Inf;4,1;3,5"), `row 3, column "b": a reading must be finite`)
}

func TestANuggetGoesBesideACovariance(t *testing.T) {
	out := kindtest.New(t).Run("", "kind: design\nsize: 2\nkernel: {nugget: 0.5}\ncovariance: %s", kindtest.Inline("1,1,1;1,1,1;1,1,1"))
	testkit.Near(t, "logdet", out.Result.(*job.DesignResult).LogDet, math.Log(1.5*1.5-1), 1e-12)
}

func TestAForbiddenPointStillCounts(t *testing.T) {
	b := kindtest.New(t)
	spec := "kind: design\nsize: 1\ncriterion: variance\nkernel: {type: gaussian, theta: 4}\ncandidates: {grid: 11}\n" + kindtest.UnitParameters(1)
	// Without the forbidden points the region would centre on 0.8.
	out := b.Run("", "%sforbid: %s", spec, kindtest.Inline("x1;0;0.1;0.2;0.3;0.4;0.5"))
	testkit.Near(t, "the point", b.Column(out.Files[job.DesignFile], "x1")[0], 0.6, 1e-12)
	if _, err := engine.Run(t.Context(), []byte(spec+"forbid: "+kindtest.Inline("x1;0.55")), engine.Inputs{}, engine.Env{}); !strings.Contains(fmt.Sprint(err), "none of the candidates") {
		t.Errorf("got %v", err)
	}
}
