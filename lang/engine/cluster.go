package engine

import (
	"runq/lang/compile"
	"runq/runs"
)

var clusterStage = &stage{
	Signature: compile.Signature{
		Name: "cluster", Usage: "cluster(by: KEY; gap: DUR; at: TIME), or with span: DUR",
		Params: []*compile.Param{byParam, {Name: "gap", Kind: compile.Constant}, {Name: "span", Kind: compile.Constant}, atParam},
		Doc: "{key, start, end, rows} in order of start. gap splits where neighbours are further apart than DUR. " +
			"span takes the fullest window of that width, the earliest on a tie, then repeats on the rest.",
		Check: func(s *compile.Stage) error {
			if (s.Arg("gap") == nil) == (s.Arg("span") == nil) {
				return s.Name.Errorf("cluster takes either gap or span").WithHint("write cluster(gap: 2s) or cluster(span: 2s)")
			}
			return nil
		},
	},
	keeps: keepsIn("rows"),
	timed: true,
	build: buildCluster,
}

func buildCluster(u *use, f flow) flow {
	byRun, open := u.inTimeOrder(f, u.intake()), u.keyOpener()
	label, split := "gap", splitAtGaps
	if u.Arg("span") != nil {
		label, split = "span", splitByFullest
	}
	return flow{rows: func(yield func(batch) bool) error {
		width, err := u.duration(label, 0)
		if err != nil {
			return err
		}
		out := newEmitter(yield, func(dst []byte, rows []*row) ([]byte, runs.Origin) {
			dst = rows[0].at().AppendMillis(append(open(dst, rows[0]), `,"start":`...))
			dst = rows[len(rows)-1].at().AppendMillis(append(dst, `,"end":`...))
			return append(appendRows(append(dst, `,"rows":`...), rows, u.out.value.Field("rows")), '}'), rows[0].origin
		})
		return byRun(func(rows []*row) bool {
			var clusters [][]*row
			var order []ranked
			for _, list := range byKey(rows) {
				split(list.rows, width, func(start, end int) {
					clusters, order = append(clusters, list.rows[start:end]), append(order, ranked{int64(list.numbers[start]), len(clusters)})
				})
			}
			sortRanked(order)
			return out.addAll(arranged(clusters, order))
		})
	}}
}

// keyRows are the rows of one key, and their places among all rows.
type keyRows struct {
	rows    []*row
	numbers []int
}

func byKey(rows []*row) []keyRows {
	var lists perKey[keyRows]
	for i, r := range rows {
		list := lists.of(r)
		list.rows, list.numbers = append(list.rows, r), append(list.numbers, i)
	}
	return lists.states
}

func splitAtGaps(rows []*row, gap runs.Time, cluster func(start, end int)) {
	start := 0
	for i := 1; i <= len(rows); i++ {
		if i == len(rows) || rows[i].at()-rows[i-1].at() > gap {
			cluster(start, i)
			start = i
		}
	}
}

// splitByFullest keeps the window that starts at each row in a heap. Taking one
// only shortens windows that start before it, and those are no more than its rows.
func splitByFullest(rows []*row, span runs.Time, cluster func(start, end int)) {
	type window struct{ start, size int }
	ends := make([]int, len(rows)) // 0 for a row that is taken
	windows := heapOf[window]{less: func(a, b window) bool { return a.size > b.size || a.size == b.size && a.start < b.start }}
	for start, end := 0, 0; start < len(rows); start++ {
		for end < len(rows) && rows[end].at()-rows[start].at() <= span {
			end++
		}
		ends[start], windows.items = end, append(windows.items, window{start, end - start})
	}
	for windows.init(); len(windows.items) > 0; {
		w := &windows.items[0]
		switch start, end := w.start, ends[w.start]; {
		case end == 0:
			windows.pop()
		case end-start < w.size:
			w.size = end - start
			windows.down(0)
		default:
			cluster(start, end)
			clear(ends[start:end])
			for i := start - 1; i >= 0 && ends[i] > start; i-- {
				ends[i] = start
			}
		}
	}
}
