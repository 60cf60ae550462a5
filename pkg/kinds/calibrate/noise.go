package calibrate

import (
	"cmp"
	"regexp"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/infer"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Noise is how a quantity is observed. Exactly one field is set. Its settings are
// expressions of the parameters, the quantity itself, t and the table's other columns.
type Noise struct {
	Normal           *NormalNoise           `json:"normal,omitempty"`
	LogNormal        *LogNormalNoise        `json:"lognormal,omitempty"`
	Student          *StudentNoise          `json:"student,omitempty"`
	Poisson          *PoissonNoise          `json:"poisson,omitempty"`
	NegativeBinomial *NegativeBinomialNoise `json:"negative_binomial,omitempty"`
	Binomial         *BinomialNoise         `json:"binomial,omitempty"`
}

// NormalNoise is added to the model's value.
type NormalNoise struct {
	Mean string `json:"mean,omitempty" doc:"The default is the model's value."`
	SD   string `json:"sd,omitempty" doc:"The standard deviation. By default it is fitted."`
}

// LogNormalNoise multiplies the model's value.
type LogNormalNoise struct {
	Median string `json:"median,omitempty" doc:"The default is the model's value."`
	Sigma  string `json:"sigma,omitempty" doc:"The standard deviation of the natural logarithm. By default it is fitted."`
	SD     string `json:"sd,omitempty" doc:"Another name for sigma."`
}

// StudentNoise is added to the model's value, and allows for outliers.
type StudentNoise struct {
	Mean  string `json:"mean,omitempty" doc:"The default is the model's value."`
	Scale string `json:"scale,omitempty" doc:"What multiplies Student's t. By default it is fitted."`
	DF    string `json:"df,omitempty" doc:"The degrees of freedom. The default is 4."`
}

// PoissonNoise gives counts.
type PoissonNoise struct {
	Mean string `json:"mean,omitempty" doc:"The default is the model's value."`
}

// NegativeBinomialNoise gives counts that vary more than Poisson's.
type NegativeBinomialNoise struct {
	Mean       string `json:"mean,omitempty" doc:"The default is the model's value."`
	Dispersion string `json:"dispersion" doc:"The variance is mean + mean^2/dispersion."`
}

// BinomialNoise gives the successes among some trials.
type BinomialNoise struct {
	N string `json:"n" doc:"The number of trials."`
	P string `json:"p,omitempty" doc:"The chance of success. The default is the model's value."`
}

// law is a [Noise] in the terms of package infer.
type law struct {
	name   string
	family *infer.Family
	// fields names the arguments, and settings holds their expressions.
	fields, settings [len(infer.Arguments{})]string
}

// laws returns one for each field that is set.
func (n Noise) laws() (laws []law) {
	if f := n.Normal; f != nil {
		laws = append(laws, law{"normal", infer.Normal, [3]string{"mean", "sd"}, [3]string{f.Mean, f.SD}})
	}
	if f := n.LogNormal; f != nil {
		laws = append(laws, law{"lognormal", infer.LogNormal, [3]string{"median", "sigma"}, [3]string{f.Median, cmp.Or(f.Sigma, f.SD)}})
	}
	if f := n.Student; f != nil {
		laws = append(laws, law{"student", infer.Student, [3]string{"mean", "scale", "df"}, [3]string{f.Mean, f.Scale, cmp.Or(f.DF, "4")}})
	}
	if f := n.Poisson; f != nil {
		laws = append(laws, law{"poisson", infer.Poisson, [3]string{"mean"}, [3]string{f.Mean}})
	}
	if f := n.NegativeBinomial; f != nil {
		laws = append(laws, law{"negative_binomial", infer.NegativeBinomial, [3]string{"mean", "dispersion"}, [3]string{f.Mean, f.Dispersion}})
	}
	if f := n.Binomial; f != nil {
		laws = append(laws, law{"binomial", infer.Binomial, [3]string{"p", "n"}, [3]string{f.P, f.N}})
	}
	return laws
}

var word = regexp.MustCompile(`[\pL_][\pL\pN_]*`)

// words lists the names that the settings may read.
func (n Noise) words() (words []string) {
	for _, l := range n.laws() {
		for _, setting := range l.settings {
			words = append(words, word.FindAllString(setting, -1)...)
		}
	}
	return words
}

// apply gives a series its noise. given names the numbers that come with each datum.
func (n Noise) apply(series *infer.Series, s *space.Space, given []string) error {
	laws := n.laws()
	if len(laws) != 1 {
		return fault.New("", "give exactly one of normal, lognormal, student, poisson, negative_binomial and binomial, as in {poisson: {}}")
	}
	var (
		l, g    = laws[0], autodiff.NewGraph()
		scope   = autodiff.NewScope(g)
		inputs  = s.Declare(scope)
		outputs []autodiff.Node
		faults  fault.List
	)
	value, time := scope.Declare(series.Name), g.Input(timeColumn)
	if _, taken := scope.Lookup(timeColumn); !taken {
		scope.Bind(timeColumn, time)
	}
	inputs = append(inputs, value, time)
	for _, name := range given {
		inputs = append(inputs, scope.Declare(name))
	}
	if f := n.LogNormal; f != nil && f.Sigma != "" && f.SD != "" {
		faults.Add(l.name, "give sigma or sd, not both")
	}
	for k, setting := range l.settings {
		node, field := value, fault.Join(l.name, l.fields[k])
		switch {
		case setting != "":
			var err error
			node, err = scope.Parse(setting)
			faults.Nest(field, err)
			if v, constant := g.Value(node); err == nil && constant && k != infer.Centre && !(v > 0) {
				faults.Add(field, "is %v, but must be above 0", v)
			}
		case k != infer.Spread || l.fields[k] == "":
		case l.family.Counts:
			faults.Add(field, "is required")
		default:
			series.UnknownSpread = true
		}
		outputs = append(outputs, node)
	}
	if len(faults) == 0 {
		series.Family, series.Settings = l.family, g.Compile(inputs, outputs)
	}
	return faults.Err()
}
