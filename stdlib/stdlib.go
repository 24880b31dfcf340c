// Package stdlib is the standard library: ordinary query files, embedded.
package stdlib

import (
	"embed"

	"runq/lang/compile"
)

//go:embed *.rq
var files embed.FS

// Name stands before the library's files in messages.
const Name = "stdlib"

// Shelf returns the library.
func Shelf() *compile.Shelf { return &compile.Shelf{Name: Name, FS: files} }
