package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/kinds"
)

// Read parses a spec in YAML or JSON and prepares it.
func Read(ctx context.Context, text []byte, in Inputs) (*Plan, error) {
	spec, err := kinds.All.Parse(text)
	if err == nil {
		return Prepare(ctx, spec, in)
	}
	faults, _ := errors.AsType[fault.List](err)
	unread := slices.Clone(faults)
	_, err = Prepare(ctx, spec, in)
	more, _ := errors.AsType[fault.List](err)
	for _, f := range more {
		// A field that could not be read would only be reported again as missing.
		if !slices.ContainsFunc(unread, func(u fault.Fault) bool { return follows(f.Field, u.Field) }) {
			faults = append(faults, f)
		}
	}
	return nil, faults
}

// follows reports whether a fault in field may come of not reading unread: it
// lies within that, or in the element or mapping that holds it.
func follows(field, unread string) bool {
	holder := unread[:max(strings.LastIndexByte(unread, '.'), 0)]
	return unread == "" || within(field, cmp.Or(holder, unread))
}

func within(field, parent string) bool {
	rest, found := strings.CutPrefix(field, parent)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Prepare checks a spec of some kind's own struct, and leaves it as it is. A
// [fault.List] says all that the user must mend; any other error came from the
// inputs or the context.
func Prepare(ctx context.Context, spec kind.Spec, in Inputs) (*Plan, error) {
	plan, err := kinds.All.Plan(ctx, spec, in)
	if err != nil {
		return nil, err
	}
	return &Plan{*plan}, nil
}

// Restore plans again from the JSON of an earlier plan's Spec.
func Restore(ctx context.Context, stored []byte, in Inputs) (*Plan, error) {
	spec, err := kinds.All.Restore(stored)
	if err != nil {
		return nil, err
	}
	in.Accepted = true
	return Prepare(ctx, spec, in)
}

// Locate finds the line of each of a spec's faults.
func Locate(spec []byte, faults fault.List) []job.LocatedFault {
	located := make([]job.LocatedFault, len(faults))
	for i, line := range strict.Lines(spec, faults) {
		located[i] = job.LocatedFault{Fault: faults[i], Line: line}
	}
	return located
}
