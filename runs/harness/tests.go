package harness

import (
	"cmp"

	"runq/runs"
	"runq/runs/rawjson"
)

// testsPart yields one test_result for each test, from the three end files that know of tests.
func (d *directory) testsPart() runs.Part {
	summary, details, ctrf := d.File(summaryFile), d.File(detailsFile), d.File(ctrfFile)
	return runs.Part{
		File: cmp.Or(details, ctrf, summary), Source: "details", Sources: []string{"summary"},
		Events: []string{testResult, unparsed}, Fields: resultFields(), AtEnd: true,
		Read: func(e *runs.Emitter) error { return d.emitTests(e, summary, details, ctrf) },
	}
}

func (d *directory) emitTests(e *runs.Emitter, summary, details, ctrf *runs.File) error {
	tests, end, err := readFailures(e, summary)
	if err != nil {
		return err
	}
	listed, unstarted, err := readDetails(e, details)
	if err != nil {
		return err
	}
	tests = append(tests, merge(tests, listed)...)

	reported, err := readCTRF(e, ctrf)
	if err != nil {
		return err
	}
	if reported != nil {
		explainSkips(unstarted, reported)
		tests = append(tests, merge(tests, reported)...)
	} else if err := d.fillFromFlakiness(tests); err != nil {
		return err
	}

	for _, test := range tests {
		e.StandAt(end)
		test.emit(e)
	}
	return nil
}

// readFailures also returns where untimed results stand: at the run's end, just before its own result.
func readFailures(e *runs.Emitter, file *runs.File) (failures []*report, end runs.Time, err error) {
	doc, err := readObject(e, file)
	if doc == nil {
		return nil, afterAll, err
	}
	lineOf := doc.Lines()
	for entry := range doc.Root.Get("failures").Elements() {
		r := &report{name: entry.Get("test").Text(), outcome: "failed", ended: entry.Get("failedAt"), file: file, source: "summary", line: lineOf(entry)}
		failures = append(failures, r.take(entry))
	}
	if end = runs.TimeOf(doc.Root.Get("timestamp")); end == runs.NoTime {
		end = afterAll
	}
	return failures, end, nil
}

// readDetails also returns those of the tests that were skipped before they began.
func readDetails(e *runs.Emitter, file *runs.File) (tests, unstarted []*report, err error) {
	if file == nil {
		return nil, nil, nil
	}
	err = eachRecord(e, file, func(line int, entry rawjson.Value) {
		r := &report{name: entry.Get("displayName").Text(), outcome: entry.Get("status").Text(), file: file, line: line}
		tests = append(tests, r.take(entry.Clone()))
		if r.outcome == "skipped" && entry.Get("startTime").IsNull() && entry.Get("executionOrder").IsNull() {
			unstarted = append(unstarted, r)
		}
	})
	return tests, unstarted, err
}

func readCTRF(e *runs.Emitter, file *runs.File) ([]*report, error) {
	doc, err := readObject(e, file)
	if doc == nil {
		return nil, err
	}
	var tests []*report
	lineOf := doc.Lines()
	for entry := range doc.Root.Get("results", "tests").Elements() {
		r := &report{name: entry.Get("name").Text(), outcome: entry.Get("status").Text(), file: file, line: lineOf(entry)}
		r.take(entry).take(entry.Get("extra"))
		// The report calls a skipped test "other", like a canceled one. Only its reason tells them apart.
		if r.outcome == "other" && *r.field("reason") != nil {
			r.outcome = "skipped"
		}
		tests = append(tests, r)
	}
	return tests, nil
}

// explainSkips gives the harness's own reason to the skipped tests that were never dispatched.
// Reasons are kept only in the CTRF report, which need not list such tests.
func explainSkips(unstarted, reported []*report) {
	for j, i := range partners(reported, unstarted) {
		if reason := unstarted[j].field("reason"); i < 0 && *reason == nil {
			*reason = rawjson.String("Not executed")
		}
	}
}

// fillFromFlakiness supplies the durations when the CTRF report is lost.
func (d *directory) fillFromFlakiness(tests []*report) error {
	history, err := d.flakiness()
	if history != nil && history.byID[d.id] != nil {
		merge(tests, history.reports(history.byID[d.id]))
	}
	return err
}
