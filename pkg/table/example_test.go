package table_test

import (
	"fmt"

	"github.com/gamut-sim/gamut/pkg/table"
)

func Example() {
	t, _ := table.Read([]byte("Survey of May\n\nSite;Depth\n=A1;-0,5\nquay;2\n"), table.Options{Want: []string{"depth"}})
	depth, _ := t.Find("depth")
	fmt.Print(string(table.Sheet{t.Column(0), t.Column(depth)}.CSV()))
	// Output:
	// Site,Depth
	// '=A1,-0.5
	// quay,2
}
