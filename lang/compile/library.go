package compile

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"runq/lang/syntax"
	"runq/runs"
)

// A Shelf is one place where query files lie: .runq, a -L folder or the
// standard library. Its files see each other and the shelves after it, never
// those before, so a user's names cannot change what a library query means.
type Shelf struct {
	Name string // as shown, and before the names of its files
	Dir  string // on disk; "" if it is not
	FS   fs.FS
	Next *Shelf

	files  []*File
	listed bool
	err    error
}

// A File is a query file.
type File struct {
	Source *syntax.Source
	Shelf  *Shelf
	Path   string // within the shelf

	heads   map[string][]string // for def and query, the text from each use of that word on
	outline *syntax.File
	queries map[*syntax.Decl]*syntax.Query
	err     error
}

// A Decl is a declaration and its file.
type Decl struct {
	*syntax.Decl
	File *File
}

// NewSource decodes the bytes of a query file, as their byte order mark says.
func NewSource(name string, content []byte) *syntax.Source {
	if text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content); err == nil {
		content = text
	}
	return &syntax.Source{Name: name, Text: string(content)}
}

// Alone returns a file on a shelf of its own, before next. Dir is the folder that it lies in.
func Alone(source *syntax.Source, dir string, next *Shelf) *File {
	f := &File{Source: source}
	f.Shelf = &Shelf{Name: source.Name, Dir: dir, Next: next, files: []*File{f}, listed: true}
	return f
}

// Files reads every .rq file on the shelf, in any subfolder, once.
func (s *Shelf) Files() ([]*File, error) {
	if s.listed {
		return s.files, s.err
	}
	s.listed = true
	s.err = fs.WalkDir(s.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		shown := func() string { return filepath.Join(s.Name, filepath.FromSlash(name)) }
		switch hidden := name != "." && strings.HasPrefix(path.Base(name), "."); {
		case err != nil:
			return runs.FileError(shown(), err)
		case entry.IsDir() && hidden:
			return fs.SkipDir
		case entry.IsDir() || hidden || path.Ext(name) != ".rq":
			return nil
		}
		content, err := fs.ReadFile(s.FS, name)
		s.files = append(s.files, &File{Source: NewSource(shown(), content), Shelf: s, Path: name})
		return runs.FileError(shown(), err)
	})
	return s.files, s.err
}

// Outline returns the file's declarations, as far as they can be made out.
func (f *File) Outline() (*syntax.File, error) {
	if f.outline == nil {
		f.outline, f.err = syntax.Outline(f.Source)
		f.queries = map[*syntax.Decl]*syntax.Query{}
	}
	return f.outline, f.err
}

// Decls returns the file's declarations of one kind, or of all for "".
func (f *File) Decls(kind string) (decls []Decl) {
	outline, _ := f.Outline() // whoever uses a faulty declaration meets the error
	for _, d := range outline.Decls {
		if kind == "" || d.Kind == kind {
			decls = append(decls, Decl{d, f})
		}
	}
	return decls
}

// mentions tells cheaply whether the file may declare a name, so that most files are never outlined.
func (f *File) mentions(kind, name string) bool {
	if f.heads == nil {
		f.heads = map[string][]string{}
	}
	heads, known := f.heads[kind]
	if !known {
		for _, text, found := strings.Cut(f.Source.Text, kind); found; _, text, found = strings.Cut(text, kind) {
			heads = append(heads, strings.TrimLeft(text, " \t\r\n"))
		}
		f.heads[kind] = heads
	}
	return slices.ContainsFunc(heads, func(text string) bool { return strings.HasPrefix(text, name) })
}

// find returns the declaration among the files, which must not have two. Its Decl is nil if they have none.
func find(files []*File, kind, name string, arity int) (found Decl, err error) {
	for _, f := range files {
		if !f.mentions(kind, name) {
			continue
		}
		outline, broken := f.Outline()
		before := found
		for _, d := range f.Decls(kind) {
			if d.Name.Text() != name || d.Arity != arity || broken != nil && d.Decl == outline.Decls[len(outline.Decls)-1] {
				continue
			}
			if found.Decl != nil {
				return found, d.Name.Errorf("the %s %s is also declared at %s", kind, name, found.Name).WithHint("rename one of them")
			}
			found = d
		}
		if found == before {
			err = errors.Join(err, broken, f.strayText())
		}
	}
	if found.Decl != nil {
		return found, nil
	}
	return found, err
}

// strayText is the error for text that is no declaration, in a file that is not run as a script.
func (f *File) strayText() error {
	outline, broken := f.Outline()
	if broken != nil || outline.Rest.IsEmpty() || f.Shelf.FS == nil || strings.HasPrefix(f.Source.Text, "#!") {
		return nil //nolint:nilerr // callers report a broken outline themselves
	}
	word := syntax.Span{Source: f.Source, Start: outline.Rest.Start, End: outline.Rest.Start}.Next()
	return word.Errorf("got %s, want def, query or test", word.Text()).
		WithHint("a pipeline goes in query NAME { … }").Suggest(word.Text(), []string{"def", "query", "test"})
}

// Find returns the declaration on this shelf or the nearest later one. Its Decl is nil if there is none.
func (s *Shelf) Find(kind, name string, arity int) (Decl, error) {
	for ; s != nil; s = s.Next {
		files, err := s.Files()
		if err != nil {
			return Decl{}, err
		}
		if d, err := find(files, kind, name, arity); d.Decl != nil || err != nil {
			return d, err
		}
	}
	return Decl{}, nil
}

// All returns the declarations of one kind on this shelf and the later ones, nearest first.
func (s *Shelf) All(kind string) (decls []Decl, err error) {
	for ; s != nil; s = s.Next {
		files, err := s.Files()
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			decls = append(decls, f.Decls(kind)...)
		}
	}
	return decls, nil
}

// IsPrivate reports whether the name begins with an underscore, which keeps a helper out of lists and suggestions.
func (d Decl) IsPrivate() bool { return strings.HasPrefix(d.Name.Text(), "_") }
