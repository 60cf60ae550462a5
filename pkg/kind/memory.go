package kind

import "cmp"

// BytesPerCell is the memory of one number of a result: itself, and its text.
const BytesPerCell = 30

// textBytes estimates the memory of the names and labels in a job's files. A label
// is held once, but written in every row.
func (p *Plan) textBytes() int64 {
	const copies = 8 // of a name, in the spec, the result and the headers of files
	var names, row int
	longest := func(labels []string) (n int) {
		for _, label := range labels {
			n, names = max(n, len(label)), names+len(label)
		}
		return n
	}
	if p.Space != nil {
		for i, name := range p.Space.Names() {
			row += longest(p.Space.Labels(i))
			names += len(name)
		}
	}
	for _, column := range p.Traits.Outputs {
		names += len(column.Name)
	}
	if p.Model != nil {
		for _, output := range p.Model.Outputs {
			row += longest(output.Choices)
		}
	}
	return int64(cmp.Or(p.Rows, p.Runs))*int64(row+row/16) + copies*int64(names)
}
