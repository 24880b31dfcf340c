package engine_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var seeds = flag.Uint64("seeds", 1500, "how many queries the property tests invent")

// checkShortcuts holds every shortcut, and any number of workers, to the rows of plain gojq on whole events.
func checkShortcuts(t *testing.T, seed uint64) {
	g := generator{rand.New(rand.NewPCG(seed, 1))}
	query, own := g.query(), g.IntN(5) == 0
	if g.IntN(3) == 0 { // without the let, a filter alone decides which lines are read
		query = generatedDefs + "[] as $all | " + g.fill(4, "select(Ⓒ)", "select(Ⓒ) | Ⓔ", "Ⓔ")
	}
	input := [][]string{{g.records(60, own), g.records(15, own)}}
	if g.IntN(4) == 0 {
		input = append(input, []string{g.records(30, own)})
	}
	reference := plainly
	reference.piped = g.IntN(8) == 0
	want := reference.run(t, query, generatedLibrary, input...)
	got := way{workers: 1 + g.IntN(4), chunkSize: 1 + g.IntN(3000), piped: reference.piped}.run(t, query, generatedLibrary, input...)
	query = strings.TrimPrefix(query, generatedDefs)
	if i := firstDifference(got.rows, want.rows); i >= 0 {
		t.Fatalf("seed %d: %s\nrow %d:\n got %s\nwant %s", seed, query, i, rowAt(got.rows, i), rowAt(want.rows, i))
	}
	if (got.err == nil) != (want.err == nil) || slices.Contains(got.notes, "blind") != slices.Contains(want.notes, "blind") {
		t.Fatalf("seed %d: %s\n got %v, %q\nwant %v, %q", seed, query, got.err, got.notes, want.err, want.notes)
	}
	// A row that is skipped unread raises no error, so only new errors are wrong. take stops after a varying number of rows.
	if len(got.failures) > 0 && len(want.failures) == 0 && !strings.Contains(strings.TrimPrefix(query, "let $all = select(.n? > 14) | take"), "take") {
		t.Fatalf("seed %d: %s\ngot the error %v, want none", seed, query, got.failures[0])
	}
}

func TestShortcutsChangeNothing(t *testing.T) {
	for seed := range *seeds {
		checkShortcuts(t, seed)
	}
}

func FuzzShortcuts(f *testing.F) {
	f.Add(uint64(1) << 40)
	f.Fuzz(checkShortcuts)
}
