// Package syntax turns the text of queries into trees with positions.
//
// It parses only what runq adds to jq: pipelines, labelled arguments, let, and
// the declarations of a query file. The jq between those is kept as a [Span],
// whose end is found by counting brackets, and gojq parses it later. Whether
// take(1) is a stage or a jq function depends on the names in scope, so every
// step that looks like a call is a [Call] here, and package compile decides.
//
// A query file is only outlined at first; see [Outline].
package syntax

// A Pipeline is steps joined by top-level pipes.
type Pipeline struct {
	Span    Span
	Imports []Span // jq's module, import and include directives
	Steps   []*Step
}

// A Step is what stands between two top-level pipes.
type Step struct {
	Span    Span
	Prelude []Prelude
	Body    Span  // what follows the prelude; empty if the step is only defs
	Call    *Call // set if the body has that form
}

// A Prelude is a def or a let before a step.
type Prelude struct {
	Def Span
	Let *Let // nil for a def
}

// A Let binds a variable to the rows of a pipeline.
type Let struct {
	Name  Span // with its $
	Value *Pipeline
}

// A Call is a name with optional arguments: a stage, a named query or a jq function.
type Call struct {
	Name Span
	Args []*Arg
}

// An Arg is one argument of a Call.
type Arg struct {
	Label Span // empty if it has none
	Value *Pipeline
}

// A Query is a named query.
type Query struct {
	Name   Span
	Params []*Param
	PerRun bool
	Format Span // what a terminal shows by default; may be empty
	Body   *Pipeline
}

// A Param is a parameter of a Query.
type Param struct {
	Name, Type Span
	Default    Span // empty if the parameter is required
}

// A Test is a test block.
type Test struct {
	Title  Span // a string, with its quotes
	Given  Span // jq that gives the events, or a path
	Run    *Pipeline
	Expect Span // jq that gives the rows
	Notes  Span // jq that gives a part of each note's text; may be empty
}

// IsEmpty reports whether the span stands for something that was left out.
func (s Span) IsEmpty() bool { return s.Start == s.End }
