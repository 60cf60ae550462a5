package kind

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
)

// Registry lists kinds, and finds the one that a spec or a result belongs to.
// Variants that share a name stand together, the plain one first.
type Registry []*Kind

// Names lists the values that a spec's kind may have.
func (r Registry) Names() (names []job.Kind) {
	for _, k := range r {
		names = append(names, k.Name)
	}
	return slices.Compact(names)
}

// Named returns the last variant of a name, which has the fields of all, or nil.
func (r Registry) Named(name job.Kind) *Kind {
	return r.last(func(k *Kind) bool { return k.Name == name })
}

func (r Registry) last(fits func(*Kind) bool) *Kind {
	for _, k := range slices.Backward(r) {
		if fits(k) {
			return k
		}
	}
	return nil
}

// takes reports whether a variant that asks for any of some fields has one.
func takes(fields []string, given func(field string) bool) bool {
	return len(fields) == 0 || slices.ContainsFunc(fields, given)
}

// Of returns the variant whose struct a spec or a result is, or nil.
func (r Registry) Of(value any) *Kind {
	t := reflect.TypeOf(value)
	return r.last(func(k *Kind) bool { return t == reflect.TypeOf(k.NewSpec()) || t == reflect.TypeOf(k.NewResult()) })
}

// unknown reads the shared fields of a spec whose kind is at fault.
var unknown = &Kind{NewSpec: func() Spec { return new(Common) }}

// Parse reads a spec in YAML or JSON. With a [fault.List] it also returns all
// that it could read, so that the rest can be checked in the same pass.
func (r Registry) Parse(text []byte) (Spec, error) {
	document, err := strict.Parse(text)
	if err != nil {
		return new(Common), err
	}
	name := job.Kind(document.Text("kind"))
	own := r.last(func(k *Kind) bool { return k.Name == name && takes(k.SpecHas, document.Gives) })
	own = cmp.Or(own, unknown)
	var faults fault.List
	spec, known := own.NewSpec(), own.Fields()
	for _, field := range document.Keys() {
		if slices.Contains(known, field) {
			continue
		}
		others := slices.DeleteFunc(slices.Clone(r), func(k *Kind) bool { return !slices.Contains(k.Fields(), field) })
		if len(others) == 0 {
			continue
		}
		switch sibling := others.Named(name); {
		case own == unknown || !document.Gives(field):
		case sibling != nil:
			faults.Add(field, "needs a %s to learn from", strings.Join(sibling.SpecHas, " or "))
		default:
			faults.Add(field, "belongs to %s jobs, not to %s", others, name)
		}
		document.Delete(field)
	}
	faults.Nest("", document.Decode(spec))
	return spec, faults.Err()
}

// String gives the names as a sentence would.
func (r Registry) String() string {
	var names []string
	for _, name := range r.Names() {
		names = append(names, string(name))
	}
	return english.WordSeries(names, "and")
}

// stored is the top of a JSON file that Gamut wrote.
type stored map[string]json.RawMessage

func (s stored) gives(field string) bool { return s[field] != nil }

func (s stored) kind() (name job.Kind) {
	_ = json.Unmarshal(s["kind"], &name) // no kind has the empty name
	return name
}

// Restore reads a spec that was stored with its defaults filled in.
func (r Registry) Restore(data []byte) (Spec, error) {
	var top stored
	if err := json.Unmarshal(data, &top); err != nil {
		return nil, err
	}
	k := r.last(func(k *Kind) bool { return k.Name == top.kind() && takes(k.SpecHas, top.gives) })
	if k == nil {
		return nil, fmt.Errorf("the spec has kind %q, which this release does not know", top.kind())
	}
	spec := k.NewSpec()
	return spec, json.Unmarshal(data, spec)
}

// Result reads a job's result.json.
func (r Registry) Result(files job.Files) (job.Result, error) {
	var top stored
	if err := files.Decode(job.ResultFile, &top); err != nil {
		return nil, err
	}
	k := r.last(func(k *Kind) bool { return k.Name == top.kind() && takes(k.ResultHas, top.gives) })
	if version, _ := strconv.Atoi(string(top["version"])); k == nil || version < 1 || version > job.ResultVersion {
		return nil, fmt.Errorf("%s has kind %q and format %d, which this release does not read", job.ResultFile, top.kind(), version)
	}
	result := k.NewResult()
	return result, files.Decode(job.ResultFile, result)
}
