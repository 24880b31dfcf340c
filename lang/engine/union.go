package engine

import "runq/lang/compile"

var unionStage = &stage{
	Signature: compile.Signature{
		Name: "union", Usage: "union(PIPELINE; PIPELINE; …)",
		Params: []*compile.Param{{Name: "pipeline", Kind: compile.Branch, Bare: true, Required: true, Repeated: true}},
		Doc:    "The rows of each pipeline in turn, all over the same input.",
	},
	build: func(u *use, f flow) flow {
		f = u.reusable(f, u.in)
		branches := make([]stream, len(u.Args))
		for i, arg := range u.Args {
			branches[i] = u.settled(u.pipeline(arg.Pipeline, f), u.out)
		}
		return flow{rows: func(yield func(batch) bool) error {
			return inTurn(len(branches), yield, func(i int) stream { return branches[i] })
		}}
	},
}
