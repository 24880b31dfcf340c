package syntax

import (
	"fmt"
	"strings"
	"testing"
)

// sketch shows how a pipeline was cut: ‹jq›, call[label=argument, …] and let.
func sketch(p *Pipeline) string {
	var steps []string
	for _, step := range p.Steps {
		text := ""
		for _, prelude := range step.Prelude {
			if prelude.Let != nil {
				text += "let" + prelude.Let.Name.Text() + "(" + sketch(prelude.Let.Value) + ") "
			} else {
				text += "‹" + prelude.Def.Text() + "› "
			}
		}
		if step.Call == nil {
			steps = append(steps, text+"‹"+step.Body.Text()+"›")
			continue
		}
		var args []string
		for _, arg := range step.Call.Args {
			args = append(args, arg.Label.Text()+"="+sketch(arg.Value))
		}
		steps = append(steps, text+step.Call.Name.Text()+"["+strings.Join(args, ", ")+"]")
	}
	return strings.Join(steps, " ")
}

func TestPipelines(t *testing.T) {
	for text, want := range map[string]string{
		`.a | take(1; by: .k | .x)`:            `‹.a› take[=‹1›, by=‹.k› ‹.x›]`,
		`if .a then .b | .c else .end end | f`: `‹if .a then .b | .c else .end end› f[]`,
		`{start, end, if: 1} | .a |= 1`:        `‹{start, end, if: 1}› ‹.a |= 1›`,
		`def f(a; b): a | b; f(1; 2) + 1`:      `‹def f(a; b): a | b;› ‹f(1; 2) + 1›`,
		`let $a = x | y; let $b = .; $a`:       `let$a(x[] y[]) let$b(‹.›) ‹$a›`,
		`"\(.a | "|\(")")") |" # | no`:         `‹"\(.a | "|\(")")") |"›`,
		"1 # one \\\n | two\n | let":           `‹1› let[]`,
		`def f: 1;`:                            `‹def f: 1;› ‹›`,
		`1, def f: 2 | 3; f | .[a:b]`:          `‹1, def f: 2 | 3; f› ‹.[a:b]›`,
	} {
		p, err := ParsePipeline((&Source{Text: text}).Whole())
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := sketch(p); got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		`select(.a`:                       `q:1:7: this ( is never closed`,
		`[.a)`:                            `q:1:4: got ), want ]`,
		`.a | "x`:                         `q:1:6: this string is never closed`,
		`.a |`:                            `q:1:5: the query ends after a pipe`,
		`.a | | .b`:                       `q:1:6: got |, want a filter`,
		`.a; .b`:                          `q:1:3: unexpected ;`,
		`take(1;)`:                        `q:1:8: got ), want a filter`,
		`take()`:                          `q:1:6: got ), want a filter`,
		`let $a = 1`:                      `q:1:11: got the end of the query, want ;`,
		`let $a 1; 2`:                     `q:1:8: got 1, want =`,
		"def f: 1":                        `q:1:1: this def has no ; at its end`,
		"query a(n) { . }":                `q:1:10: got ), want :`,
		"query a(n: 1) { . }":             `q:1:12: got 1, want a name`,
		"query a per { . }":               `q:1:13: got {, want run`,
		"query a {\n}":                    `q:2:1: got }, want a filter`,
		"query a {\n .[ \n}":              `q:3:1: got }, want ]`,
		`test "t" { given [] expect [] }`: `q:1:21: got expect, want run`,
		`test "t" { given [] run { . } expect [] ;}`: `q:1:41: got ;, want }`,
	} {
		err := parseAll(&Source{Name: "q", Text: text})
		if err == nil || !strings.HasPrefix(err.Error(), want+"\n") {
			t.Errorf("%s:\n got %v\nwant %s", text, err, want)
		}
	}
}

func parseAll(source *Source) error {
	file, err := Outline(source)
	for _, d := range file.Decls {
		if err == nil && d.Kind == "query" {
			_, err = ParseQuery(d)
		} else if err == nil && d.Kind == "test" {
			_, err = ParseTest(d)
		}
	}
	if err == nil {
		_, err = ParsePipeline(file.Rest)
	}
	return err
}

func TestStringsMustBeUTF8(t *testing.T) {
	for text, want := range map[string]string{"\"caf\xe9\"": "q:1:1: this string is not UTF-8", "\"café\" # caf\xe9": "<nil>"} {
		_, err := ParsePipeline((&Source{Name: "q", Text: text}).Whole())
		if got := fmt.Sprint(err); !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestDurations(t *testing.T) {
	text, _ := (&Source{Text: `2.01s + 500ms - .5m, 1e3h, 1d, "1s \(0.0001s)", .a1s, 2x`}).Whole().JQ()
	if want := `2010 + 500 - 30000, 3600000000, 86400000, "1s \(0.1)", .a1s, 2x`; text != want {
		t.Errorf("got %s, want %s", text, want)
	}
}

func TestOutline(t *testing.T) {
	file, err := Outline(&Source{Text: "#!/bin/runq\n# One.\n#   Two.\nquery a(n: number = 1) { {end} }\n\ndef f($a; b): def g: 1; g;\n.x"})
	if err != nil || len(file.Decls) != 2 {
		t.Fatalf("got %+v, %v", file, err)
	}
	if doc, arity, rest := file.Decls[0].Doc(), file.Decls[1].Arity, file.Rest.Text(); doc != "One.\n  Two." || arity != 2 || rest != ".x" {
		t.Errorf("got doc %q, arity %d, rest %q", doc, arity, rest)
	}
}
