package simd

// Block holds one number for each of 32 runs that are stepped together.
type Block = [32]float64

// addAtGo goes straight to each element's rows, where the wide forms visit them all.
func addAtGo(rows []Block, terms *[4]Block) {
	for i := range terms[0] {
		rows[int(terms[0][i])][i] += terms[1][i]
		rows[int(terms[2][i])][i] += terms[3][i]
	}
}
