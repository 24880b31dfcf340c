package syntax

import (
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The grammar. Each production commits as soon as it has read a token, so the
// choices that need to look ahead are made by the Parseables in embed.go.

type pipelineNode struct {
	Imports []directive `parser:"@@*"`
	First   *stepNode   `parser:"@@"`
	Rest    []*stepNode `parser:"('|' @@)*"`
}

type stepNode struct {
	Prelude []*preludeNode `parser:"@@*"`
	Call    *callNode      `parser:"( @@"`
	JQ      *jqStep        `parser:"| @@"`
	Nothing *endOfQuery    `parser:"| @@ )"`
}

type preludeNode struct {
	Def   *jqDef        `parser:"  @@"`
	Let   *letName      `parser:"| @@ '='"`
	Value *pipelineNode `parser:"  @@ ';'"`
}

type callNode struct {
	Name  calledName   `parser:"@@"`
	Args  []*argNode   `parser:"('(' @@ (';' @@)*"`
	Close *lexer.Token `parser:"@')')?"`
}

type argNode struct {
	Label *label        `parser:"@@?"`
	Value *pipelineNode `parser:"@@"`
}

type queryNode struct {
	Name   lexer.Token   `parser:"'query' @Name"`
	Params []*paramNode  `parser:"('(' (@@ (';' @@)*)? ')')?"`
	PerRun bool          `parser:"@('per' 'run')?"`
	Format *lexer.Token  `parser:"('as' @Name)?"`
	Body   *pipelineNode `parser:"'{' @@ '}'"`
}

type paramNode struct {
	Name    lexer.Token `parser:"@Name ':'"`
	Type    lexer.Token `parser:"@Name"`
	Default *jqStep     `parser:"('=' @@)?"`
}

type testNode struct {
	Title  lexer.Token   `parser:"'test' @String '{'"`
	Given  jqClause      `parser:"'given' @@"`
	Run    *pipelineNode `parser:"'run' '{' @@ '}'"`
	Expect jqClause      `parser:"'expect' @@"`
	Notes  *jqClause     `parser:"('notes' @@)? '}'"`
}

type root struct {
	Query    *queryNode    `parser:"  '<query>' @@"`
	Test     *testNode     `parser:"| '<test>' @@"`
	Pipeline *pipelineNode `parser:"| '<pipeline>' @@"`
}

var parser = sync.OnceValue(func() *participle.Parser[root] {
	return participle.MustBuild[root](participle.Lexer(definition{}), participle.UseLookahead(0))
})

// builder turns the grammar's nodes into the tree.
type builder struct{ *Source }

func (b builder) token(t *lexer.Token) Span {
	if t == nil {
		return Span{Source: b.Source}
	}
	return Span{b.Source, t.Pos.Offset, t.Pos.Offset + len(t.Value)}
}

func (b builder) span(e extent) Span { return Span{b.Source, e.start, e.end} }

func (b builder) pipeline(n *pipelineNode) *Pipeline {
	p := &Pipeline{}
	for _, directive := range n.Imports {
		p.Imports = append(p.Imports, b.span(extent(directive)))
	}
	for _, step := range append([]*stepNode{n.First}, n.Rest...) {
		p.Steps = append(p.Steps, b.step(step))
	}
	p.Span = p.Steps[0].Span.To(p.Steps[len(p.Steps)-1].Span)
	return p
}

func (b builder) step(n *stepNode) *Step {
	s := &Step{}
	switch {
	case n.Call != nil:
		s.Call = &Call{Name: b.span(extent(n.Call.Name))}
		if s.Body = s.Call.Name; n.Call.Close != nil {
			s.Body = s.Body.To(b.token(n.Call.Close))
		}
		for _, arg := range n.Call.Args {
			a := &Arg{Label: b.token(nil), Value: b.pipeline(arg.Value)}
			if arg.Label != nil {
				a.Label = b.span(extent(*arg.Label))
			}
			s.Call.Args = append(s.Call.Args, a)
		}
	case n.JQ != nil:
		s.Body = b.span(extent(*n.JQ))
	default:
		s.Body = b.span(extent(*n.Nothing))
	}
	s.Span = s.Body
	for _, prelude := range n.Prelude {
		p := Prelude{}
		if prelude.Def != nil {
			p.Def = b.span(extent(*prelude.Def))
			s.Span.Start = min(s.Span.Start, p.Def.Start)
		} else {
			p.Let = &Let{Name: b.span(prelude.Let.variable), Value: b.pipeline(prelude.Value)}
			s.Span.Start = min(s.Span.Start, prelude.Let.start)
		}
		s.Prelude = append(s.Prelude, p)
	}
	return s
}

func (b builder) query(n *queryNode) *Query {
	q := &Query{Name: b.token(&n.Name), PerRun: n.PerRun, Format: b.token(n.Format), Body: b.pipeline(n.Body)}
	for _, param := range n.Params {
		p := &Param{Name: b.token(&param.Name), Type: b.token(&param.Type), Default: b.token(nil)}
		if param.Default != nil {
			p.Default = b.span(extent(*param.Default))
		}
		q.Params = append(q.Params, p)
	}
	return q
}

func (b builder) test(n *testNode) *Test {
	t := &Test{Title: b.token(&n.Title), Given: b.span(extent(n.Given)), Run: b.pipeline(n.Run), Expect: b.span(extent(n.Expect)), Notes: b.token(nil)}
	if n.Notes != nil {
		t.Notes = b.span(extent(*n.Notes))
	}
	return t
}
