package direct

import (
	"regexp"
	"slices"

	"runq/lang/jq"
	"runq/runs"
	"runq/runs/rawjson"
)

// delegate returns a node that asks gojq, and gives it only what e needs of the input.
func (c *compiler) delegate(e *jq.Expr, in node, out *jq.Need) (node, bool) {
	uses := e.Uses()
	if !e.Runnable() || !uses.Closed {
		return node{}, false
	}
	if values, ok := c.constants(e, in); ok && len(values) == 1 {
		return constant(values[0]), true
	}
	c.delegated = append(c.delegated, e)
	d := &delegated{machine: jq.NewMachine(e, c.host), project: c.projector(in, e.Need(out))}
	if generates(e, 0) {
		return node{many: d.each}, true
	}
	if !uses.Volatile {
		d.memory = map[string]rawjson.Value{}
	}
	return node{guard: d.run, value: func() rawjson.Value { return d.result }, truthy: regexpLiteral(e, in)}, true
}

// constants returns the outputs of a closed expression if they are the same for every row, and few.
func (c *compiler) constants(e *jq.Expr, in node) ([]rawjson.Value, bool) {
	const most = 100_000
	uses := e.Uses()
	if !e.Runnable() || !uses.Closed || uses.Volatile || uses.Loops { // a query might never have reached an endless loop
		return nil, false
	}
	input, shared := in.constant, e.Need(jq.Whole) == nil
	if known, ok := c.env.constants.Load(e); ok {
		return known.([]rawjson.Value), true
	}
	if !shared && input == nil {
		return nil, false
	}
	var values []rawjson.Value
	err := jq.NewMachine(e, c.host).Run(input, func(v rawjson.Value) bool {
		values = append(values, v.Clone())
		return len(values) < most
	})
	if err != nil || len(values) == most {
		return nil, false
	}
	if shared {
		c.env.constants.Store(e, values)
	}
	return values, true
}

func (c *compiler) projector(in node, need *jq.Need) func([]byte) []byte {
	if c.hasSlot(in) {
		var added []string
		if len(in.path) == 0 {
			added = c.added
		}
		return c.row.projector(in.path, need, added)
	}
	return func(dst []byte) []byte { return need.Append(dst, in.value()) }
}

// generates guesses whether e often has several outputs, so that trying for one would be wasted.
func generates(e *jq.Expr, depth int) bool {
	switch e.Op {
	case jq.Comma, jq.Iterate:
		return true
	case jq.Array, jq.Fold:
		return false
	case jq.Call:
		return e.Def.Body != nil && depth < 4 && generates(e.Def.Body, depth+1)
	case jq.Builtin:
		return slices.Contains([]string{"range", "recurse", "paths", "splits", "scan", "limit", "tostream", "repeat", "while"}, e.Name)
	}
	return slices.ContainsFunc(e.Args, func(arg *jq.Expr) bool { return generates(arg, depth) })
}

// regexpLiteral returns what test("…") implies: that the input holds the text with which every match begins.
func regexpLiteral(e *jq.Expr, in node) implied {
	if !e.Is("test", 1) || e.Args[0].Op != jq.Literal {
		return implied{}
	}
	re, err := regexp.Compile(e.Args[0].Value.Text())
	if err != nil || e.Args[0].Value.Kind() != rawjson.KindString {
		return implied{}
	}
	prefix, _ := re.LiteralPrefix()
	return in.implies(runs.Contains, prefix, func(v rawjson.Value) bool { return re.Match(v.Bytes()) })
}

// delegated is a part of an expression that gojq runs. Names, paths and
// statuses repeat from row to row, so it remembers the results by their input.
type delegated struct {
	machine *jq.Machine
	project func([]byte) []byte
	input   []byte
	result  rawjson.Value
	outputs int
	text    []byte

	memory map[string]rawjson.Value // an empty value stands for no output; nil once it has not paid
	hits   int
}

const (
	maxRememberedInput = 512
	maxRemembered      = 8192
)

func (d *delegated) each(yield func(rawjson.Value) bool) error {
	d.input = d.project(d.input[:0])
	return d.machine.Run(d.input, yield)
}

func (d *delegated) run() verdict {
	d.input = d.project(d.input[:0])
	if result, ok := d.memory[string(d.input)]; ok {
		d.hits, d.result = d.hits+1, result
		return verdictOf(len(result) > 0)
	}
	d.outputs, d.text = 0, d.text[:0]
	if err := d.machine.Run(d.input, d.take); err != nil || d.outputs > 1 {
		return unsure
	}
	d.result = d.text
	if d.memory != nil && len(d.input)+len(d.result) <= maxRememberedInput {
		d.remember()
	}
	return verdictOf(d.outputs == 1)
}

func (d *delegated) take(v rawjson.Value) bool {
	d.outputs, d.text = d.outputs+1, padded(append(d.text, v...))
	return d.outputs == 1
}

func (d *delegated) remember() {
	if len(d.memory) == maxRemembered {
		if clear(d.memory); d.hits < maxRemembered {
			d.memory = nil
			return
		}
		d.hits = 0
	}
	d.memory[string(d.input)] = d.result.Clone()
}
