package engine

import "runq/lang/compile"

var quietStage = &stage{
	Signature: compile.Signature{
		Name: "quiet", Usage: "quiet(PIPELINE)",
		Params: []*compile.Param{{Name: "pipeline", Kind: compile.Branch, Bare: true, Required: true}},
		Doc: "The rows of the pipeline, without its notes and blind spots, those of the queries that it calls included. " +
			"Errors, and warnings about the input, still show.",
	},
	follows: true,
	build: func(u *use, f flow) flow {
		inner := u.child()
		inner.quiet = true
		return inner.pipeline(u.Arg("pipeline").Pipeline, f)
	},
}
