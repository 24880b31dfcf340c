// Package compile resolves a query's names and checks it, without any data.
//
// It decides which steps are stages, which are named queries and which are jq,
// joins neighbouring jq steps into one gojq program, and binds arguments to
// parameters. Each call of a named query gets its own copy of the body, so a
// [Plan] is a tree in which the engine can tell what every step needs.
package compile

import (
	"runq/lang/jq"
	"runq/lang/syntax"
	"runq/runs/rawjson"
)

// A Plan is a compiled query.
type Plan struct {
	*Pipeline
	Globals map[*jq.Var]rawjson.Value // --arg, $paths and the like
	Format  string                    // what a terminal shows by default; "" for a table
}

// A Pipeline is lets and steps, all over one input.
type Pipeline struct {
	Lets  []Let
	Steps []*Step
}

// A Let binds the array of a pipeline's rows.
type Let struct {
	Span  syntax.Span
	Var   *jq.Var
	Value *Pipeline
}

// A Step is one of JQ, Stage and Call.
type Step struct {
	Span  syntax.Span
	JQ    *jq.Expr
	Stage *Stage
	Call  *Call
}

// A Stage is a use of a stage, with arguments that fit its Signature.
type Stage struct {
	Name syntax.Span
	Args []*Arg
}

// An Arg is an argument of a stage.
type Arg struct {
	Span  syntax.Span
	Param *Param
	Label string // as written

	Expr     *jq.Expr
	Pipeline *Pipeline // for a Branch

	// For an Aggregate.
	Function syntax.Span
	Operands []*Arg
}

// Arg returns the first argument for the parameter of that name, or nil.
func (s *Stage) Arg(name string) *Arg {
	for _, arg := range s.Args {
		if arg.Param.Name == name {
			return arg
		}
	}
	return nil
}

// A Call is a use of a named query.
type Call struct {
	Name     string
	Shelf    *Shelf // on which it is declared
	Bindings []Binding
	Run      *jq.Var // $run, if the query is per run
	Body     *Pipeline
	Format   string
}

// A Binding gives a parameter its value.
type Binding struct {
	Span    syntax.Span // the argument, or else the parameter
	Var     *jq.Var
	Name    string
	Type    Type
	Value   *jq.Expr // nil if the call leaves it out
	Default *jq.Expr // for that case, and for a null Value; nil if it is required
}

// A Signature describes a stage.
type Signature struct {
	Name   string
	Usage  string
	Doc    string
	Params []*Param
	First  bool               // it ignores its input, so it must begin its pipeline
	Check  func(*Stage) error // any rules beyond Params; may be nil
}

// A Param is a parameter of a stage.
type Param struct {
	Name     string // its label
	Kind     Kind
	Bare     bool // it takes the arguments that have no label
	Required bool
	Repeated bool
}

// A Kind tells what a stage's argument is.
type Kind uint8

// The kinds of argument.
const (
	PerRow    Kind = iota // jq, run on each row
	Constant              // jq, run once
	Inner                 // jq, run on something other than the row
	Branch                // a pipeline
	Aggregate             // a function with operands, under any label
)

// Walk visits every step of the pipeline, those in lets, branches and named queries included.
func (p *Pipeline) Walk(visit func(*Step)) {
	for _, let := range p.Lets {
		let.Value.Walk(visit)
	}
	for _, step := range p.Steps {
		if visit(step); step.Call != nil {
			step.Call.Body.Walk(visit)
		} else if step.Stage != nil {
			for _, arg := range step.Stage.Args {
				if arg.Pipeline != nil {
					arg.Pipeline.Walk(visit)
				}
			}
		}
	}
}
