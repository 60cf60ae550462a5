package infer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Problem is a model's parameters, and the data that they should explain.
type Problem struct {
	Space *space.Space
	// Series holds the data. If there are none, the column LogLikelihood of the
	// model's outputs is the logarithm of the likelihood.
	Series        []Series
	LogLikelihood int
	// Outputs is how many numbers a run puts out.
	Outputs int
	// Stochastic says that outputs depend on the seed. For an External model that
	// is found by trial.
	Stochastic, External bool
	// Derivatives says that the model may give those of its outputs.
	Derivatives bool
	// Runs is the most to make, and Samples the number of draws wanted.
	Runs, Samples int
	Seed          int64

	// modelled counts the model's own parameters, which those of the noise follow.
	modelled int
}

// Series is the observations of one quantity.
type Series struct {
	Name string
	// Family is that of its noise. With none, the randomness of a stochastic model
	// is the noise, and any other model gets normal noise of unknown size.
	Family *Family
	// Settings, if not nil, computes the noise's [Arguments] from the parameters,
	// the model's value, the time and a datum's Given numbers.
	Settings *autodiff.Program
	// UnknownSpread makes the noise's spread one more parameter.
	UnknownSpread bool
	// Data are in the order of their repeats, and then of their times.
	Data []Datum

	// spread is the position of that parameter.
	spread int
}

// Datum is one observed number.
type Datum struct {
	Value, Time float64
	// Column is that of the model's outputs which it observes.
	Column int
	// Repeat counts the earlier observations of the same column. For a stochastic
	// model, each repeat is a run of its own.
	Repeat int
	Given  []float64
}

// Method is a way to find a posterior.
type Method string

// The methods, which the package's comment describes.
const (
	Exact     Method = "likelihood"
	Emulated  Method = "emulator"
	Simulated Method = "simulation"
)

// Method returns the method that suits the problem.
func (p Problem) Method() Method {
	const mostEmulatedRuns, mostEmulatedDim = 1000, 30
	switch dim := p.Space.Dim(); {
	case p.Stochastic && len(p.Series) > 0:
		return Simulated
	case !p.Stochastic && p.Runs < min(200+100*dim, mostEmulatedRuns) && dim <= mostEmulatedDim:
		return Emulated
	}
	return Exact
}

// Observed returns the values of all the series, end to end.
func (p Problem) Observed() (values []float64) {
	for _, s := range p.Series {
		for _, d := range s.Data {
			values = append(values, d.Value)
		}
	}
	return values
}

// Repeats returns how many runs of a stochastic model make one set of data.
func (p Problem) Repeats() int {
	repeats := 1
	for _, s := range p.Series {
		repeats = max(repeats, s.Data[len(s.Data)-1].Repeat+1)
	}
	return repeats
}

// completed returns the problem with a parameter for each unknown spread. Its
// prior is even over five orders of magnitude, up to ten times the data's own.
func (p Problem) completed() (_ *Problem, err error) {
	parameters, names := slices.Clone(p.Space.Parameters()), slices.Clone(p.Space.Names())
	p.modelled, p.Series = len(parameters), slices.Clone(p.Series)
	for i := range p.Series {
		s := &p.Series[i]
		if s.Family == nil && !p.Stochastic {
			s.Family, s.UnknownSpread = Normal, true
		}
		if !s.UnknownSpread {
			continue
		}
		name, size := "sd_"+s.Name, s.size()
		for slices.Contains(names, name) {
			name += "_"
		}
		s.spread, names = len(parameters), append(names, name)
		parameters = append(parameters, space.Parameter{Name: name, Min: new(size / 1e4), Max: new(size * 10), Scale: "log"})
	}
	if len(parameters) > p.modelled {
		p.Space, err = space.New(parameters, p.Space.Constraints())
	}
	return &p, err
}

// size returns the scale of the series, in the units of its noise's spread.
func (s *Series) size() float64 {
	values := make([]float64, len(s.Data))
	for i, d := range s.Data {
		values[i] = d.Value
	}
	switch mean, sd := stat.PopMeanStdDev(values, nil); {
	case s.Family == LogNormal:
	case sd > 1e-9*math.Abs(mean):
		return sd
	case mean != 0:
		return math.Abs(mean)
	}
	return 1
}

// columns lists the model's outputs that the likelihood reads.
func (p *Problem) columns() (columns []int) {
	if len(p.Series) == 0 {
		return []int{p.LogLikelihood}
	}
	for _, s := range p.Series {
		for _, d := range s.Data {
			columns = append(columns, d.Column)
		}
	}
	return lists.Distinct(columns)
}

// Bytes estimates the most memory that a calibration holds.
func (p Problem) Bytes() int64 {
	const base, copies = 1 << 20, 3
	width, cells := int64(p.Space.Len()+2), int64(len(p.Observed()))
	numbers := int64(p.Runs) * width
	switch p.Method() {
	case Exact:
		numbers += int64(min(p.Runs, p.pieceRuns())*p.Outputs) * 2 / copies
	case Simulated:
		cells += min(2*cells, mostFeatures)
	}
	if p.Method() != Exact || p.External {
		numbers += int64(p.Runs/p.Repeats())*cells + 8*int64(p.Samples)*width
	}
	return base + 8*copies*numbers
}
