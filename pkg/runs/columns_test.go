package runs

import (
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/table"
)

func TestRowNumbersAndBookkeepingAreNoOutputs(t *testing.T) {
	for csv, want := range map[string]string{
		"X.1,X,a,y\n1,1,5,7\n2,2,6,8\n3,3,9,4\n":             "y",
		"a,y,run_id\n5,7,2\n6,8,30\n9,4,11\n":                "y",
		"a,y,behaviour,seed\n5,7,1,80\n6,8,1,9\n9,4,2,41\n":  "y",
		"a,y,index\n1,1,0.5\n2,2,0.7\n3,3,0.2\n":             "y index",
		"%eval_id interface a y\n1 NO_ID 5 7\n2 NO_ID 6 8\n": "y",
	} {
		inputs := []string{"a"}
		r := testkit.Must(NewReader(testkit.Must(table.Read([]byte(csv), table.Options{Want: inputs})), inputs, nil))
		if got := strings.Join(r.OtherColumns(inputs, nil), " "); got != want {
			t.Errorf("%q has the outputs %s, want %s", csv, got, want)
		}
	}
}
