package infer

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// Arguments are the settings of the noise on one datum.
type Arguments [3]float64

// The places of the arguments. A family reads those that it needs.
const (
	// Centre is the mean, the median or, for a binomial, the probability.
	Centre = iota
	// Spread is the scale, the dispersion or, for a binomial, the number of trials.
	Spread
	// Shape is the degrees of freedom.
	Shape
)

// Family is a kind of noise.
type Family struct {
	// Counts is set if data are whole numbers from 0 up, and Positive if they are above 0.
	Counts, Positive bool

	// logDensity may be NaN where the arguments are not allowed.
	logDensity func(y float64, a Arguments) float64
	// score returns the derivative of that by the centre, and its Fisher information.
	score func(y float64, a Arguments) (slope, information float64)
	// logInformation is about the Fisher information of the logarithms of the other arguments.
	logInformation Arguments
	draw           func(a Arguments, r *rand.Rand) float64
}

// tiny stands in for a mean or a probability that a solver's error took to zero or just below.
const tiny = 1e-300

var logRootTwoPi = math.Log(2*math.Pi) / 2

func logGamma(x float64) float64 {
	v, _ := math.Lgamma(x)
	return v
}

func square(x float64) float64 { return x * x }

// The families.
var (
	Normal = &Family{
		logDensity: func(y float64, a Arguments) float64 {
			return -square((y-a[Centre])/a[Spread])/2 - math.Log(a[Spread]) - logRootTwoPi
		},
		score: func(y float64, a Arguments) (float64, float64) {
			return (y - a[Centre]) / square(a[Spread]), 1 / square(a[Spread])
		},
		logInformation: Arguments{Spread: 2},
		draw:           func(a Arguments, r *rand.Rand) float64 { return a[Centre] + a[Spread]*r.NormFloat64() },
	}
	LogNormal = &Family{
		Positive: true,
		logDensity: func(y float64, a Arguments) float64 {
			return -square(math.Log(y/a[Centre])/a[Spread])/2 - math.Log(y*a[Spread]) - logRootTwoPi
		},
		score: func(y float64, a Arguments) (float64, float64) {
			return math.Log(y/a[Centre]) / (a[Centre] * square(a[Spread])), 1 / square(a[Centre]*a[Spread])
		},
		logInformation: Arguments{Spread: 2},
		draw:           func(a Arguments, r *rand.Rand) float64 { return a[Centre] * math.Exp(a[Spread]*r.NormFloat64()) },
	}
	Student = &Family{
		logDensity: func(y float64, a Arguments) float64 {
			nu := a[Shape]
			return logGamma((nu+1)/2) - logGamma(nu/2) - math.Log(a[Spread]*math.Sqrt(nu*math.Pi)) - (nu+1)/2*math.Log1p(square((y-a[Centre])/a[Spread])/nu)
		},
		// The weight of iterated least squares serves better than the information, far from the data.
		score: func(y float64, a Arguments) (float64, float64) {
			weight := (a[Shape] + 1) / (a[Shape]*square(a[Spread]) + square(y-a[Centre]))
			return weight * (y - a[Centre]), weight
		},
		logInformation: Arguments{Spread: 1.3, Shape: 0.1},
		draw: func(a Arguments, r *rand.Rand) float64 {
			if !(a[Shape] > 0) {
				return math.NaN()
			}
			return distuv.StudentsT{Mu: a[Centre], Sigma: a[Spread], Nu: a[Shape], Src: r}.Rand()
		},
	}
	Poisson = &Family{
		Counts: true,
		logDensity: func(y float64, a Arguments) float64 {
			mean := max(a[Centre], tiny)
			return y*math.Log(mean) - mean - logGamma(y+1)
		},
		score: func(y float64, a Arguments) (float64, float64) {
			mean := max(a[Centre], tiny)
			return y/mean - 1, 1 / mean
		},
		draw: func(a Arguments, r *rand.Rand) float64 { return drawPoisson(a[Centre], r) },
	}
	// NegativeBinomial has the variance mean + mean²/dispersion.
	NegativeBinomial = &Family{
		Counts: true,
		logDensity: func(y float64, a Arguments) float64 {
			mean, k := max(a[Centre], tiny), a[Spread]
			if !(k > 0) {
				return math.NaN()
			}
			return logGamma(y+k) - logGamma(k) - logGamma(y+1) - k*math.Log1p(mean/k) + y*math.Log(mean/(mean+k))
		},
		score: func(y float64, a Arguments) (float64, float64) {
			mean := max(a[Centre], tiny)
			variance := mean + mean*mean/a[Spread]
			return (y - mean) / variance, 1 / variance
		},
		logInformation: Arguments{Spread: 0.3},
		draw: func(a Arguments, r *rand.Rand) float64 {
			if !(a[Spread] > 0) {
				return math.NaN()
			}
			return drawPoisson(a[Centre]*distuv.Gamma{Alpha: a[Spread], Beta: a[Spread], Src: r}.Rand(), r)
		},
	}
	Binomial = &Family{
		Counts: true,
		logDensity: func(y float64, a Arguments) float64 {
			p, n := probability(a[Centre]), a[Spread]
			if y > n {
				return math.Inf(-1)
			}
			return logGamma(n+1) - logGamma(y+1) - logGamma(n-y+1) + y*math.Log(p) + (n-y)*math.Log1p(-p)
		},
		score: func(y float64, a Arguments) (float64, float64) {
			p, n := probability(a[Centre]), a[Spread]
			return (y - n*p) / (p * (1 - p)), n / (p * (1 - p))
		},
		logInformation: Arguments{Spread: 1},
		draw: func(a Arguments, r *rand.Rand) float64 {
			p, n := probability(a[Centre]), math.Round(a[Spread])
			if math.IsNaN(p) || !(n >= 0 && n < 1e15) {
				return math.NaN()
			}
			return distuv.Binomial{N: n, P: p, Src: r}.Rand()
		},
	}
)

// probability brings p inside (0, 1), or returns NaN if it is clearly above 1.
func probability(p float64) float64 {
	if p > 1+1e-6 {
		return math.NaN()
	}
	return min(max(p, tiny), 1-1e-15)
}

func drawPoisson(mean float64, r *rand.Rand) float64 {
	if !(mean < 1e12) { // the noise is then lost in rounding
		return math.Round(mean)
	}
	return distuv.Poisson{Lambda: max(mean, tiny), Src: r}.Rand()
}

// residual returns the signed root of the deviance, which is about standard
// normal in every family.
func (f *Family) residual(y float64, a Arguments) float64 {
	perfect := a
	if perfect[Centre] = y; f == Binomial {
		perfect[Centre] /= max(a[Spread], 1)
	}
	return math.Copysign(math.Sqrt(2*max(f.logDensity(y, perfect)-f.logDensity(y, a), 0)), perfect[Centre]-a[Centre])
}

// scores returns the derivative of the log density by each argument, and the
// root of the information in each.
func (f *Family) scores(y float64, a Arguments) (slopes, roots Arguments) {
	const step = 1e-4
	slopes[Centre], roots[Centre] = f.score(y, a)
	roots[Centre] = math.Sqrt(roots[Centre])
	for k, information := range f.logInformation {
		if information > 0 && a[k] > 0 {
			above := a
			above[k] *= 1 + step
			slopes[k], roots[k] = (f.logDensity(y, above)-f.logDensity(y, a))/(step*a[k]), math.Sqrt(information)/a[k]
		}
	}
	return slopes, roots
}
