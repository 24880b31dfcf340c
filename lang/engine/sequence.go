package engine

import (
	"slices"

	"runq/lang/compile"
	"runq/runs"
	"runq/runs/rawjson"
)

var sequenceStage = &stage{
	Signature: compile.Signature{
		Name: "sequence", Usage: "sequence(by: KEY; within: DUR; step: COND; step: COND; …; at: TIME)",
		Params: []*compile.Param{byParam, {Name: "within", Kind: compile.Constant}, {Name: "step", Required: true, Repeated: true}, atParam},
		Doc: "{key, rows, complete} for every row that meets the first step: it, then the first later row of its key " +
			"that meets each next step, all within DUR of the first.",
	},
	keeps: keepsIn("rows"),
	timed: true,
	build: buildSequence,
}

func buildSequence(u *use, f flow) flow {
	steps := slices.DeleteFunc(slices.Clone(u.Args), func(arg *compile.Arg) bool { return arg.Param.Name != "step" })
	in := u.intake()
	in.extra = func(l *lane, p *port) extractor { return stepsMet(steps, l, p) }
	byRun, open := u.inTimeOrder(f, in), u.keyOpener()
	return flow{rows: func(yield func(batch) bool) error {
		within, err := u.duration("within", endless)
		if err != nil {
			return err
		}
		out := newEmitter(yield, func(dst []byte, rows []*row) ([]byte, runs.Origin) {
			dst = appendRows(append(open(dst, rows[0]), `,"rows":`...), rows, u.out.value.Field("rows"))
			return append(appendField(dst, "complete", rawjson.Bool(len(rows) == len(steps))), '}'), rows[0].origin
		})
		return byRun(func(rows []*row) bool { return out.addAll(sequences(rows, len(steps), within)) })
	}}
}

// stepsMet gives a row a byte for each step, which is 1 if it meets that.
func stepsMet(steps []*compile.Arg, l *lane, p *port) extractor {
	conditions, filter := make([]*program, len(steps)), runs.Filter{}
	for i, step := range steps {
		conditions[i] = l.argument(step, p)
		filter = filter.Or(conditions[i].Holds)
	}
	l.narrow(p, filter)
	return func(dst []byte) ([]byte, fate) {
		result := drop
		for _, condition := range conditions {
			if dst = append(dst, 0); condition.holds() {
				dst[len(dst)-1], result = 1, keep
			}
		}
		return dst, result
	}
}

// sequences goes backwards, so that for each step the way on from the nearest later row that meets it is known.
func sequences(rows []*row, steps int, within runs.Time) (found [][]*row) {
	type chain struct {
		row  *row
		next *chain
	}
	var nearest perKey[[]*chain]
	for _, r := range slices.Backward(rows) {
		chains := nearest.of(r)
		if *chains == nil {
			*chains = make([]*chain, steps+1)
		}
		for step, met := range r.extra()[:steps] {
			if met == 1 {
				(*chains)[step] = &chain{r, (*chains)[step+1]}
			}
		}
		if r.extra()[0] == 1 {
			sequence := make([]*row, 0, steps)
			for c := (*chains)[0]; c != nil && c.row.at()-r.at() <= within; c = c.next {
				sequence = append(sequence, c.row)
			}
			found = append(found, sequence)
		}
	}
	slices.Reverse(found)
	return found
}
