package engine

import (
	"runq/lang/compile"
	"runq/runs"
)

var windowStage = &stage{
	Signature: compile.Signature{
		Name: "window", Usage: "window(N; by: KEY)", Params: []*compile.Param{countParam, byParam},
		Doc: "For each row, the array of the last N rows of its key, itself last.",
	},
	keeps:   elementsOf,
	follows: true,
	build: func(u *use, f flow) flow {
		rows := u.collect(f, u.intake())
		return flow{rows: func(yield func(batch) bool) error {
			size, err := u.count(u.Arg("n"))
			if err != nil {
				return err
			}
			if size == 0 {
				return &Fatal{u.Arg("n").Span.Errorf("got 0, want a window of 1 or more")}
			}
			var windows perKey[[]*row]
			out := newEmitter(yield, func(dst []byte, window []*row) ([]byte, runs.Origin) {
				return appendRows(dst, window, u.out.value), window[0].origin
			})
			return u.pass(rows, out, func(r *row) bool {
				window := windows.of(r)
				*window = lastOf(append(*window, r), size) // appending never changes a window that was passed on
				return out.add(*window)
			})
		}}
	},
}
