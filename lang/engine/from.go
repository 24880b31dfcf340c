package engine

import (
	"runq/lang/compile"
	"runq/runs/rawjson"
)

var fromStage = &stage{
	Signature: compile.Signature{
		Name: "from", Usage: "from(EXPR)", First: true,
		Params: []*compile.Param{{Name: "rows", Kind: compile.Constant, Bare: true, Required: true}},
		Doc:    "The outputs of EXPR as rows, in place of the input. from($rows[]) goes on with the rows of a let.",
	},
	build: func(u *use, f flow) flow {
		arg := u.Arg("rows")
		return flow{first: f.first, rows: u.rowsOf(func() ([]rawjson.Value, error) { return u.values(arg.Expr, arg.Span) })}
	},
}
