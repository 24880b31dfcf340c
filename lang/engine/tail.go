package engine

import "runq/lang/compile"

var tailStage = &stage{
	Signature: compile.Signature{
		Name: "tail", Usage: "tail(N; by: KEY)", Params: []*compile.Param{countParam, byParam},
		Doc: "The last N rows, or the last N of each key, in stream order.",
	},
	keeps: keepsRows,
	build: func(u *use, f flow) flow {
		rows, limit := u.limited(f, true)
		return flow{rows: func(yield func(batch) bool) error {
			var lasts perKey[[]numbered]
			seen := 0
			err := rows.each(func(r *row) {
				last := lasts.of(r)
				*last, seen = lastOf(append(*last, numbered{r, seen}), *limit), seen+1
			})
			if err == nil {
				newEmitter(yield, asItIs).addAll(inOrder(lasts.states...))
			}
			return err
		}}
	},
}

func lastOf[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }

// numbered is a row and its place in a stage's input.
type numbered struct {
	*row
	number int
}

// inOrder returns the rows of the lists in the order of their numbers.
func inOrder(lists ...[]numbered) []*row {
	var rows []*row
	var order []ranked
	for _, list := range lists {
		for _, n := range list {
			rows, order = append(rows, n.row), append(order, ranked{int64(n.number), len(rows)})
		}
	}
	sortRanked(order)
	return arranged(rows, order)
}
