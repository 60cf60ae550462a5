package job

import "github.com/gamut-sim/gamut/pkg/internal/strict"

// ParseSampleRequest reads a request in YAML or JSON, as strictly as a spec.
func ParseSampleRequest(data []byte) (request SampleRequest, err error) {
	err = strict.Decode(data, &request)
	return request, err
}

// HitRateHeader carries a [Sample]'s hit rate as JSON, since CSV has no place
// for it.
const HitRateHeader = "Gamut-Hit-Rate"
