package stdlib

import (
	"testing"

	"runq/cmd/runq/render"
	"runq/lang/compile"
	"runq/lang/engine"
	"runq/lang/testblock"
	"runq/runs/rawjson"
)

var config = &compile.Config{Stages: engine.Stages(), Formats: render.Formats, Globals: map[string]rawjson.Value{"$paths": rawjson.Array()}}

func TestBlocks(t *testing.T) {
	files, err := Shelf().Files()
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		t.Run(file.Path, func(t *testing.T) {
			for _, err := range config.Check(file) {
				t.Error(err)
			}
			for _, test := range file.Decls("test") {
				t.Run(testblock.Title(test), func(t *testing.T) {
					for _, reference := range []bool{false, true} {
						if err := (testblock.Runner{Config: config, Reference: reference}).Run(test); err != nil {
							t.Fatalf("%s, with no-optimize %t: %v", test.Span, reference, err)
						}
					}
				})
			}
		})
	}
}
