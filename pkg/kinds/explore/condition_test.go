package explore

import (
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/behaviour"
)

func TestABehaviourThatTheCatalogueLacksIsRefused(t *testing.T) {
	for where, refused := range map[string]bool{
		"behaviour == 2": false, "behaviour != 1": false,
		"behaviour == 9": true, "0 == behaviour": true, "behaviour == 1 || behaviour != 1.5": true,
	} {
		g := autodiff.NewGraph()
		scope := autodiff.NewScope(g)
		id := scope.Declare(BehaviourColumn)
		condition, err := scope.Condition(where)
		if err != nil {
			t.Fatal(err)
		}
		err = checkBehaviourNumbers(g, condition, id, []behaviour.Behaviour{{ID: 1}, {ID: 2}})
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "there is no behaviour") {
			t.Errorf("%s: %v", where, err)
		}
	}
}
