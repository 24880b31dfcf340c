package engine

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"runq/lang/compile"
	"runq/lang/jq"
	"runq/runs"
	"runq/runs/rawjson"
)

// A stage is a step that sees the whole stream.
type stage struct {
	compile.Signature

	keeps   func(out *jq.Need) *jq.Need // what its output holds of each input row; nil for nothing
	timed   bool                        // it goes by its rows' times and runs
	follows bool                        // it gives rows before its input ends
	build   func(*use, flow) flow
}

var stages []*stage

func init() { // not an initialiser, because union refers back to this list
	stages = []*stage{
		statsStage, groupStage, orderStage, takeStage, tailStage, windowStage, joinStage,
		pairStage, clusterStage, sequenceStage, aroundStage, unionStage, noteStage, quietStage, historyStage, fromStage,
	}
}

// Stages describes the stages for the compiler.
func Stages() []*compile.Signature {
	signatures := make([]*compile.Signature, len(stages))
	for i, s := range stages {
		signatures[i] = &s.Signature
	}
	return signatures
}

func stageNamed(name string) *stage {
	return stages[slices.IndexFunc(stages, func(s *stage) bool { return s.Name == name })]
}

// Parameters that several stages have.
var (
	byParam    = &compile.Param{Name: "by"}
	atParam    = &compile.Param{Name: "at"}
	countParam = &compile.Param{Name: "n", Kind: compile.Constant, Bare: true, Required: true}
)

func keepsRows(out *jq.Need) *jq.Need { return out }

// keepsIn is for a stage whose rows hold an array of input rows.
func keepsIn(field string) func(*jq.Need) *jq.Need {
	return func(out *jq.Need) *jq.Need { return elementsOf(out.Field(field)) }
}

// elementsOf returns what is needed of the rows in an array that a stage makes.
func elementsOf(array *jq.Need) *jq.Need {
	if array == nil {
		return nil
	}
	return array.Element().Or(jq.Shallow)
}

// A use is one stage in a pipeline, being built.
type use struct {
	*scope
	*compile.Stage
	demands
	later []*compile.Step
}

func (u *use) label() string { return u.Name.Text() + " at " + u.Name.String() }

func (u *use) variablesUsed() []*variable {
	return u.uses(expressions(u.Stage, compile.PerRow, compile.Constant, compile.Inner)...)
}

// op starts the operation of a stage that needs only one row at a time.
func (u *use) op() *op { return &op{label: u.label(), env: u.env, uses: u.variablesUsed()} }

// intake returns what the stage wants of each row, as far as its declaration tells.
func (u *use) intake() intake {
	def := stageNamed(u.Name.Text())
	in := intake{label: u.label(), uses: u.variablesUsed(), origin: u.out.origin, key: u.Arg("by"), at: u.Arg("at")}
	if def.keeps != nil {
		in.keep = def.keeps(u.out.value)
	}
	return in
}

// amount evaluates a constant argument that is a number, not negative.
func (s *scope) amount(arg *compile.Arg, want string) (float64, error) {
	v, err := s.value(arg.Expr, arg.Span)
	n, ok := v.Float()
	if err == nil && (!ok || n < 0) {
		err = &Fatal{arg.Span.Errorf("%v", wrongType(v, want))}
	}
	return n, err
}

// count evaluates a constant number of rows.
func (s *scope) count(arg *compile.Arg) (int, error) {
	n, err := s.amount(arg, "a count of 0 or more")
	return int(min(n, math.MaxInt32)), err
}

// endless is longer than any two times lie apart, and can still be added to one.
const endless = runs.Time(math.MaxInt64 / 2)

// duration evaluates a constant duration, if the stage has that argument.
func (u *use) duration(name string, otherwise runs.Time) (runs.Time, error) {
	if u.Arg(name) == nil {
		return otherwise, nil
	}
	ms, err := u.amount(u.Arg(name), "a duration of 0 or more, such as 2s")
	if d := runs.FromMillis(ms); d != runs.NoTime {
		return d, err
	}
	return endless, err
}

// inTimeOrder starts the task of a time stage. The function that it returns
// visits each run's rows in time order, until visit returns false.
func (u *use) inTimeOrder(f flow, in intake) func(visit func([]*row) bool) error {
	in.untimed = &atomic.Int64{}
	rows := u.collect(f, in)
	return func(visit func([]*row) bool) error {
		var byRun runBuckets[*row]
		more := true
		visitAll := func() {
			for _, rows := range byRun.items {
				more = more && visit(sortedByTime(rows))
			}
			byRun = runBuckets[*row]{}
		}
		err := rows(func(rows []row) bool {
			if len(byRun.ids) > 0 && rows[0].origin.Run() != byRun.ids[0] && f.runsInTurn() {
				visitAll()
			}
			for i := range rows {
				byRun.add(rows[i].origin, &rows[i])
			}
			return more
		})
		if err != nil {
			return err
		}
		if n := in.untimed.Load(); n > 0 && !u.quiet {
			u.note(fmt.Sprintf("%s left out %s with no time", u.label(), plural(int(n), "row")), false)
		}
		visitAll()
		return nil
	}
}

// runsInTurn reports whether all rows of one run come before those of the next.
func (f flow) runsInTurn() bool {
	if !f.wholeRuns {
		return false
	}
	chosen, _ := f.source.runs() // it has been read already
	return !slices.ContainsFunc(chosen, func(run *runs.Run) bool { return run.Format == "files" || run.Mixed || run.Stream != nil })
}

func sortedByTime(rows []*row) []*row {
	order := slab[ranked](len(rows))[:len(rows)]
	for i, r := range rows {
		order[i] = ranked{int64(r.at()), i}
	}
	sortRanked(order)
	return arranged(rows, order)
}

func arranged[T any](items []T, order []ranked) []T {
	sorted := slab[T](len(items))[:len(items)]
	for i, o := range order {
		sorted[i] = items[o.index]
	}
	return sorted
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// keyOpener returns a function that opens a stage's row with the key of an input row, if later steps look at that.
func (u *use) keyOpener() func(dst []byte, r *row) []byte {
	wanted, columns := u.out.value.Field("key") != nil, keyColumns(u.Arg("by"))
	return func(dst []byte, r *row) []byte {
		switch dst = append(dst, `{"key":`...); {
		case !wanted:
			return append(dst, rawjson.Null...)
		case columns != nil && r.key.value().Kind() == rawjson.KindObject:
			return append(appendInOrder(append(dst, '{'), r.key.value(), columns), '}')
		}
		return append(dst, r.key.value()...)
	}
}

// keyColumns returns the keys of the constructor that a by argument ends in, if it does.
func keyColumns(by *compile.Arg) []string {
	if by == nil || by.Expr.Result().Op != jq.Object {
		return nil
	}
	return by.Expr.Result().Keys()
}

// appendInOrder appends an object key's fields, the given ones first. As a key it has them by name.
func appendInOrder(dst []byte, key rawjson.Value, columns []string) []byte {
	for _, column := range columns {
		if v := key.Get(column); v != nil {
			dst = appendField(dst, column, v)
		}
	}
	for name, v := range key.Fields() {
		if !slices.Contains(columns, string(name)) {
			dst = appendField(dst, string(name), v)
		}
	}
	return dst
}

func appendField(dst []byte, name string, v rawjson.Value) []byte {
	return append(append(rawjson.AppendString(rawjson.Separate(dst), name), ':'), v...)
}

// appendRows appends an array of rows, of which need may want only the ends, or nothing.
func appendRows(dst []byte, rows []*row, need *jq.Need) []byte {
	if need == nil {
		rows = nil
	} else if need.Ends && len(rows) > 2 {
		rows = []*row{rows[0], rows[len(rows)-1]}
	}
	dst = append(dst, '[')
	for _, r := range rows {
		dst = append(rawjson.Separate(dst), r.text()...)
	}
	return append(dst, ']')
}
