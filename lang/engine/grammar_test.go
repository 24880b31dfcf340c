package engine_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"runq/lang/engine"
)

func TestEditorGrammarNamesEveryStage(t *testing.T) {
	text, err := os.ReadFile("../../docs/rq.tmLanguage.json")
	if err != nil {
		t.Fatal(err)
	}
	var grammar struct {
		Repository map[string]struct{ Match string }
	}
	if err := json.Unmarshal(text, &grammar); err != nil {
		t.Fatal(err)
	}
	// The rule is for Oniguruma, so its list of names is read rather than run.
	list := regexp.MustCompile(`\w+(\|\w+)+`).FindString(grammar.Repository["stage"].Match)
	var want []string
	for _, stage := range engine.Stages() {
		want = append(want, stage.Name)
	}
	slices.Sort(want)
	if got := strings.Split(list, "|"); !slices.Equal(got, want) {
		t.Errorf("the grammar has the stages %v, want %v", got, want)
	}
}
