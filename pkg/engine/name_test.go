package engine_test

import (
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/pkg/engine"
)

func TestANameIsOneShortLine(t *testing.T) {
	for name, valid := range map[string]bool{
		`2027`: true, strings.Repeat("é", 200): true, strings.Repeat("e", 201): false, `"a\nb"`: false, `"a\0b"`: false,
	} {
		_, err := engine.Read(t.Context(), []byte("{kind: explore, model: {builtin: seir}, name: "+name+"}"), engine.Inputs{})
		if valid != (err == nil) || !valid && !strings.HasPrefix(err.Error(), "name: ") {
			t.Errorf("%.20s gave %v", name, err)
		}
	}
}
