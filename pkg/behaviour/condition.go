package behaviour

// condition compares a parameter with a value. With no operator it always holds.
type condition struct {
	parameter int
	operator  string
	value     float64
}

func (c condition) holds(point []float64) bool {
	switch x := point[c.parameter]; c.operator {
	case "<":
		return x < c.value
	case "<=":
		return x <= c.value
	case ">":
		return x > c.value
	case ">=":
		return x >= c.value
	case "==":
		return x == c.value
	case "!=":
		return x != c.value
	}
	return true
}

// opposite returns the condition that holds where c does not. For a continuous
// parameter the threshold itself is too rare to mention.
func (c condition) opposite() condition {
	c.operator = map[string]string{"<": ">", ">": "<", "<=": ">", ">=": "<", "==": "!=", "!=": "=="}[c.operator]
	return c
}

func holdAll(conditions []condition, point []float64) bool {
	for _, c := range conditions {
		if !c.holds(point) {
			return false
		}
	}
	return true
}

// span returns the unit coordinates that a condition on an ordered parameter
// allows, given those that its value takes up.
func (c condition) span(lo, hi float64) (from, to float64) {
	switch c.operator {
	case "<", "<=":
		return 0, hi
	case ">", ">=":
		return lo, 1
	}
	return 0, 1
}
