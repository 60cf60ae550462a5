// Package design is the kind of job that picks where to run or measure, with no
// model to learn from. The search itself is in pkg/design.
package design

import (
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Kind registers design jobs.
var Kind = &kind.Kind{Name: "design", MainFile: job.DesignFile, PointsFile: job.DesignFile, FillsTime: true, Implementation: kind.Of(plan, outline)}

// The files of a design job, beside [job.DesignFile]. Its result is a [job.DesignResult].
const (
	// KeptFile lists the kept points, if there are any.
	KeptFile = "kept.csv"
	// VarianceFile lists points spread over the candidates or the box. Its last
	// column is the predictive variance that the design leaves there.
	VarianceFile = "variance.csv"
)

// Spec describes a design job.
type Spec struct {
	kind.Common
	emulate.Process
	Method     design.Method    `json:"method,omitempty" enum:"auto,greedy,exchange,exact" doc:"How to search. The default is auto."`
	Size       int              `json:"size,omitempty" doc:"How many points to add. The default is the sum of the stages."`
	Candidates *Candidates      `json:"candidates,omitempty" doc:"The points to choose from. Without it, points move freely within the parameters."`
	Covariance *table.Source    `json:"covariance,omitempty" doc:"The candidates' covariance matrix, in place of parameters, candidates and kernel."`
	Readings   *table.Source    `json:"readings,omitempty" doc:"In place of a covariance, a table to estimate it from: a column a site and a row a time. It may have gaps."`
	Sites      []string         `json:"sites,omitempty" doc:"The columns of readings that are sites. The default is every column of numbers but the time."`
	Forbid     *table.Source    `json:"forbid,omitempty" doc:"Candidates that may not be chosen, laid out as for keep. Their variance still counts."`
	Keep       *table.Source    `json:"keep,omitempty" doc:"Points that are already run or placed. With a covariance, a column named index or name."`
	Stages     []int            `json:"stages,omitempty" doc:"The sizes of batches to choose in turn, each given those before."`
	Criterion  design.Criterion `json:"criterion,omitempty" enum:"entropy,mutual_information,variance,projection" doc:"What makes a design good. Use variance for emulators and for sensors. It is the default, but that is entropy with a kernel, a covariance, method exact or a single input, and projection for a large design or two or three inputs off a map."`
	Region     *table.Source    `json:"region,omitempty" doc:"The points at which variance is to be least, laid out as for keep. The default is the candidates, or the whole of the ranges."`
}

// Candidates says where a design's points may be. One kind is given.
type Candidates struct {
	Grid    int           `json:"grid,omitempty" doc:"A grid with this many values of each parameter, both ends included."`
	Sobol   int           `json:"sobol,omitempty" doc:"This many Sobol points."`
	Table   *table.Source `json:"table,omitempty" doc:"A table with a row for each candidate."`
	Job     string        `json:"job,omitempty" doc:"An exploration, from whose proposal to draw. The kernel then works in the coordinates where that proposal is even."`
	Columns []string      `json:"columns,omitempty" doc:"The table's columns that are inputs. The default is those named in parameters."`
}
