package engine

import (
	"runq/lang/compile"
	"runq/runs"
)

var groupStage = &stage{
	Signature: compile.Signature{
		Name: "group", Usage: "group(by: KEY)", Params: []*compile.Param{byParam},
		Doc: "One row {key, rows} for each key, in order of first appearance.",
	},
	keeps: keepsIn("rows"),
	build: func(u *use, f flow) flow {
		rows, open := u.collect(f, u.intake()), u.keyOpener()
		return flow{rows: func(yield func(batch) bool) error {
			var groups perKey[[]*row]
			err := rows.each(func(r *row) {
				group := groups.of(r)
				*group = append(*group, r)
			})
			if err == nil {
				newEmitter(yield, func(dst []byte, group []*row) ([]byte, runs.Origin) {
					dst = appendRows(append(open(dst, group[0]), `,"rows":`...), group, u.out.value.Field("rows"))
					return append(dst, '}'), group[0].origin
				}).addAll(groups.states)
			}
			return err
		}}
	},
}
