// Package kinds lists the kinds of job. Each is a folder here, with its spec
// fields, planning, result, summary and report.
package kinds

import (
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/kinds/calibrate"
	"github.com/gamut-sim/gamut/pkg/kinds/design"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
	"github.com/gamut-sim/gamut/pkg/kinds/explore"
	"github.com/gamut-sim/gamut/pkg/kinds/probability"
	"github.com/gamut-sim/gamut/pkg/kinds/sensitivity"
	"github.com/gamut-sim/gamut/pkg/kinds/sequential"
	"github.com/gamut-sim/gamut/pkg/kinds/simulate"
)

// All is the one list from which the schema, openapi.yaml, the filters and the
// reports derive.
var All = kind.Registry{
	explore.Kind,
	design.Kind,
	sequential.Kind,
	emulate.Kind,
	simulate.Kind,
	sensitivity.Kind,
	calibrate.Kind,
	probability.Kind,
}
