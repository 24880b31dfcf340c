package jq

import (
	"slices"

	"runq/runs/rawjson"
)

// Need returns what the expression looks at in its input, given what is needed
// of its outputs. On that part of the input it gives the needed part of the same
// outputs, and fails on the same rows. It is nil for a constant. What it needs
// of the rows that input and inputs read is included.
func (e *Expr) Need(out *Need) *Need {
	a := &analysis{vars: map[*Var]*Need{}, budget: 20_000}
	need := a.need(e, out, nil)
	if a.budget < 0 {
		return Whole
	}
	return need.Or(a.inputs)
}

// An analysis works backwards, from outputs to input.
type analysis struct {
	vars   map[*Var]*Need // what has been needed of each variable so far
	inputs *Need
	budget int // calls can multiply the work
}

// A frame is a call that the analysis is inside of.
type frame struct {
	call   *Expr
	caller *frame
}

func (a *analysis) need(e *Expr, out *Need, in *frame) *Need {
	if a.budget--; a.budget < 0 {
		return Whole
	}
	out = out.Or(Shallow)
	arg := func(i int, out *Need) *Need { return a.need(e.Args[i], out, in) }
	switch e.Op {
	case Identity:
		return out
	case Literal:
		return nil
	case Field:
		return arg(0, out.At(e.Name))
	case Index:
		if key := e.Args[1]; string(key.Value) == "0" || string(key.Value) == "-1" {
			return arg(0, out.atEnds())
		} else if key.Value.Kind() == rawjson.KindNumber {
			return arg(0, out.InArray())
		}
		return a.all(e.Args, in)
	case Slice:
		return arg(0, out.Element().InArray()).Or(a.all(e.Args[1:], in))
	case Iterate:
		return arg(0, out.InArray())
	case Pipe:
		return arg(0, arg(1, out))
	case Comma:
		return arg(0, out).Or(arg(1, out))
	case Operator:
		return a.operator(e, out, in)
	case If:
		return arg(0, Shallow).Or(arg(1, out)).Or(arg(2, out))
	case Try:
		return arg(0, out)
	case Array:
		return arg(0, out.Element())
	case Object:
		return a.object(e, out, in)
	case Interpolate:
		return a.all(e.Args, in)
	case Variable:
		a.vars[e.Var] = a.vars[e.Var].Or(out)
		return nil
	case Bind:
		body := arg(1, out)
		return body.Or(arg(0, a.vars[e.Var]))
	case Fold:
		a.all(e.Args[2:], in)
		if e.Var != nil {
			return arg(0, a.vars[e.Var]).Or(arg(1, Whole))
		}
		return a.all(e.Args[:2], in)
	case Call:
		return a.call(e, out, in)
	case Builtin:
		return a.builtin(e, out, in)
	}
	a.all(e.Args, in) // for the variables
	return Whole
}

// all is the need of expressions whose outputs are needed whole.
func (a *analysis) all(exprs []*Expr, in *frame) (need *Need) {
	for _, e := range exprs {
		need = need.Or(a.need(e, Whole, in))
	}
	return need
}

func (a *analysis) operator(e *Expr, out *Need, in *frame) *Need {
	left, right := e.Args[0], e.Args[1]
	both := func(out *Need) *Need { return a.need(left, out, in).Or(a.need(right, out, in)) }
	switch e.Name {
	case "and", "or":
		return both(Shallow)
	case "//", "+":
		return both(out)
	case "==", "!=", "<", "<=", ">", ">=":
		if slices.ContainsFunc(e.Args, func(e *Expr) bool { return e.Op == Literal && e.Value.Kind() < rawjson.KindArray }) {
			return both(Shallow)
		}
		return both(Whole)
	case "-", "*", "/", "%":
		return both(Whole)
	}
	// An assignment.
	value := a.need(right, Whole, in)
	if _, plain := left.Path(); !plain {
		return Whole.Or(a.need(left, Whole, in))
	}
	if e.Name == "|=" {
		value = nil // it runs on the old value
	}
	return out.Or(a.need(left, Whole, in)).Or(value)
}

func (a *analysis) object(e *Expr, out *Need, in *frame) (need *Need) {
	for i := 0; i < len(e.Args); i += 2 {
		value := Whole
		if key := e.Args[i]; key.Op == Literal {
			value = out.Field(key.Value.Text())
		}
		need = need.Or(a.need(e.Args[i], Whole, in)).Or(a.need(e.Args[i+1], value, in))
	}
	return need
}

func (a *analysis) call(e *Expr, out *Need, in *frame) *Need {
	for f := in; f != nil; f = f.caller {
		if f.call.Def == e.Def { // recursion
			a.budget = -1
			return Whole
		}
		if i := slices.IndexFunc(f.call.Def.Params, func(p Param) bool { return p.Closure == e.Def }); i >= 0 {
			return a.need(f.call.Args[i], out, f.caller)
		}
	}
	if e.Def.Body == nil { // a parameter of a function around the expression
		return Whole
	}
	need := a.need(e.Def.Body, out, &frame{e, in})
	for i, p := range e.Def.Params {
		if p.Var != nil {
			need = need.Or(a.need(e.Args[i], a.vars[p.Var], in))
		}
	}
	return need
}

func (a *analysis) builtin(e *Expr, out *Need, in *frame) *Need {
	arg := func(i int, out *Need) *Need { return a.need(e.Args[i], out, in) }
	switch signature(e.Name, len(e.Args)) {
	case "select/1":
		return out.Or(arg(0, Shallow))
	case "not/0", "type/0":
		return Shallow
	case "values/0", "nulls/0", "objects/0", "arrays/0", "strings/0", "numbers/0", "booleans/0", "scalars/0", "iterables/0":
		return out
	case "length/0":
		return Shallow.InArray()
	case "has/1":
		if key := e.Args[0]; key.Op == Literal && key.Value.Kind() == rawjson.KindString {
			return Shallow.At(key.Value.Text())
		}
	case "del/1":
		if plainPaths(e.Args[0]) {
			return out.Or(arg(0, Shallow))
		}
	case "first/0", "last/0":
		return out.atEnds()
	case "reverse/0":
		return out.Element().InArray()
	case "map/1":
		return arg(0, out.Element()).InArray()
	case "any/1", "all/1":
		return arg(0, Shallow).InArray()
	case "any/2", "all/2":
		return arg(0, arg(1, Shallow))
	case "min_by/1", "max_by/1":
		return out.Or(arg(0, Whole)).InArray()
	case "sort_by/1", "unique_by/1":
		return out.Element().Or(arg(0, Whole)).InArray()
	case "first/1", "last/1":
		return arg(0, out)
	case "limit/2":
		return arg(0, Whole).Or(arg(1, out))
	case "isempty/1":
		return arg(0, Shallow)
	case "input/0", "inputs/0":
		a.inputs = a.inputs.Or(out)
		return nil
	case "empty/0", "now/0", "env/0", "nan/0", "infinite/0", "input_filename/0", "range/1", "range/2", "range/3",
		"pow/2", "error/1", "add/1", "IN/2", constant + "/0", format + "/1", unary + "-/1", unary + "+/1":
		return a.all(e.Args, in)
	}
	a.all(e.Args, in) // for the variables
	return Whole
}

func plainPaths(e *Expr) bool {
	if e.Op == Comma {
		return plainPaths(e.Args[0]) && plainPaths(e.Args[1])
	}
	_, plain := e.Path()
	return plain
}

// OnlySelects reports whether each output is the input itself.
func (e *Expr) OnlySelects() bool { return e.onlySelects(0) }

func (e *Expr) onlySelects(depth int) bool {
	switch {
	case depth > 100:
		return false
	case e.Op == Pipe:
		return e.Args[0].onlySelects(depth) && e.Args[1].onlySelects(depth)
	case e.Op == Bind:
		return e.Args[1].onlySelects(depth)
	case e.Op == Call:
		return e.Def.Body != nil && e.Def.Body.onlySelects(depth+20)
	}
	return e.Op == Identity || e.Is("select", 1) || e.Is("empty", 0)
}
