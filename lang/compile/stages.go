package compile

import (
	"slices"

	"runq/lang/jq"
	"runq/lang/syntax"
)

// stageCall matches a stage's arguments to its parameters, and compiles them.
func (c *compiler) stageCall(call *syntax.Call, signature *Signature, at place) (*Stage, error) {
	stage, usage := &Stage{Name: call.Name}, "the form is "+signature.Usage
	for _, written := range call.Args {
		arg := &Arg{Span: written.Value.Span, Label: written.Label.Text(), Param: signature.param(written.Label.Text())}
		switch {
		case arg.Param == nil && arg.Label == "":
			return nil, arg.Span.Errorf("this argument of %s needs a label", signature.Name).WithHint(usage)
		case arg.Param == nil:
			return nil, written.Label.Errorf("%s has no argument %s", signature.Name, arg.Label).WithHint(usage).Suggest(arg.Label, signature.labels())
		case arg.Label == "by" && stage.Arg("by") != nil:
			return nil, arg.Span.Errorf("%s already has its by", signature.Name).WithHint(twoKeys)
		case !arg.Param.Repeated && stage.Arg(arg.Param.Name) != nil:
			return nil, arg.Span.Errorf("%s already has its %s", signature.Name, arg.Param.Name).WithHint(usage)
		}
		if err := c.argument(arg, written.Value, at); err != nil {
			return nil, err
		}
		if arg.Label == "by" && arg.Expr.Op == jq.Comma && isPath(arg.Expr.Args[1]) {
			return nil, arg.Span.Errorf("a row has one key, and this gives several").WithHint(twoKeys)
		}
		stage.Args = append(stage.Args, arg)
	}
	for _, param := range signature.Params {
		if param.Required && stage.Arg(param.Name) == nil {
			return nil, call.Name.Errorf("%s lacks its %s", signature.Name, param.Name).WithHint(usage)
		}
	}
	if signature.Check != nil {
		return stage, signature.Check(stage)
	}
	return stage, nil
}

const twoKeys = "put the parts in an object: by: {a: .x, b: .y}"

func isPath(e *jq.Expr) bool {
	_, ok := e.Path()
	return ok
}

func (s *Signature) param(label string) *Param {
	i := slices.IndexFunc(s.Params, func(p *Param) bool { return p.Name == label || label == "" && p.Bare })
	if i < 0 {
		i = slices.IndexFunc(s.Params, func(p *Param) bool { return p.Kind == Aggregate })
	}
	if i < 0 {
		return nil
	}
	return s.Params[i]
}

func (s *Signature) labels() (labels []string) {
	for _, p := range s.Params {
		labels = append(labels, p.Name)
	}
	return labels
}

func (c *compiler) argument(arg *Arg, value *syntax.Pipeline, at place) (err error) {
	switch arg.Param.Kind {
	case Branch:
		arg.Pipeline, err = c.pipeline(value, at, nil)
	case Aggregate:
		call := value.Steps[0].Call
		if len(value.Steps) > 1 || call == nil || value.Steps[0].Prelude != nil {
			if comma := arg.Span.TopLevel(","); !comma.IsEmpty() {
				return comma.Errorf("got a comma, want ;").WithHint("arguments are separated by ;")
			}
			return arg.Span.Errorf("got an expression, want an aggregate").WithHint("write one such as count or sum(f), and compute in a later step")
		}
		arg.Function = call.Name
		for _, written := range call.Args {
			if !written.Label.IsEmpty() {
				return written.Label.Errorf("an aggregate's arguments have no labels").WithHint("by: stands after the closing bracket")
			}
			operand := &Arg{Span: written.Value.Span}
			if operand.Expr, err = expression(operand.Span, at.scope, false); err != nil {
				return err
			}
			arg.Operands = append(arg.Operands, operand)
		}
	default:
		arg.Expr, err = expression(arg.Span, at.scope, arg.Param.Kind == Constant)
	}
	return err
}

// expression compiles jq that is an argument.
func expression(span syntax.Span, scope *jq.Scope, constant bool) (*jq.Expr, error) {
	e, _, err := jq.Read(span, scope)
	if err != nil {
		return nil, err
	}
	if err := e.Check(); err != nil {
		return nil, span.Errorf("%v", err)
	}
	if constant && isPath(e) {
		return nil, span.Errorf("this argument is the same for all rows, so it cannot look at one").WithHint("use a literal, a parameter or a let")
	}
	return e, nil
}
