package kind

import (
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// SampleStored picks rows of a file of draws at random, none again until all have
// been picked. A condition may read the parameters: the spec's, and any that the job added.
func SampleStored(files job.Files, name string, request job.SampleRequest, added ...space.Parameter) (*Draws, error) {
	var spec Common
	if err := files.Decode(job.SpecFile, &spec); err != nil {
		return nil, err
	}
	s, err := space.New(slices.Concat(spec.Parameters, added), nil)
	if err != nil {
		return nil, err
	}
	if err := CheckSampleSize(request, s.Len()); err != nil {
		return nil, err
	}
	data, err := files(name)
	if err != nil {
		return nil, err
	}
	t, err := table.Read(data, table.Options{Want: s.Names()})
	if err != nil {
		return nil, err
	}
	points, err := s.Read(t)
	if err != nil {
		return nil, err
	}
	allowed, draws := lists.UpTo(points.Rows), new(Draws)
	if request.Where != "" {
		condition, err := NewVocabulary(s, nil).Compile(request.Where)
		if err != nil {
			return nil, fault.Under("where", err)
		}
		met := condition.Eval(points).Data
		allowed = slices.DeleteFunc(allowed, func(i int) bool { return met[i] == 0 })
		draws.HitRate = &job.HitRate{Rate: 1} // it takes no runs to tell, as the condition reads only what is drawn
	}
	if len(allowed) == 0 {
		return nil, fault.New("where", "none of the job's %d draws meets this condition", points.Rows)
	}
	var picked []int
	for r := random.Rand(request.Seed, "sample"); len(picked) < request.N; picked = append(picked, allowed...) {
		r.Shuffle(len(allowed), func(i, j int) { allowed[i], allowed[j] = allowed[j], allowed[i] })
	}
	draws.Points = s.Sheet(points.Pick(picked[:request.N]))
	return draws, nil
}
