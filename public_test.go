package rules_test

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

func eachPublic(t *testing.T, check func(listing)) {
	for _, p := range packages(t) {
		if !internal(p.ImportPath) && p.Name != "main" {
			check(p)
		}
	}
}

func parse(t *testing.T, p listing, names ...[]string) (files []*ast.File) {
	for _, name := range slices.Concat(names...) {
		f, err := parser.ParseFile(token.NewFileSet(), filepath.Join(p.Dir, name), nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, f)
	}
	return files
}

func TestEveryPublicPackageHasAnExample(t *testing.T) {
	eachPublic(t, func(p listing) {
		exports := slices.ContainsFunc(parse(t, p, p.GoFiles, p.CgoFiles), ast.FileExports)
		if exports && len(doc.Examples(parse(t, p, p.TestGoFiles, p.XTestGoFiles)...)) == 0 {
			t.Errorf("%s has no Example", p.ImportPath)
		}
	})
}

func TestNoPublicSignatureHasAnInternalType(t *testing.T) {
	eachPublic(t, func(p listing) {
		for _, f := range parse(t, p, p.GoFiles, p.CgoFiles) {
			for _, name := range leaks(f) {
				t.Errorf("%s exposes %s", p.ImportPath, name)
			}
		}
	})
}

// leaks returns the names from internal packages in a file's exported types and signatures.
func leaks(f *ast.File) (names []string) {
	hidden := map[string]bool{}
	for _, spec := range f.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		name := path.Base(imported)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		hidden[name] = internal(imported)
	}
	ast.FileExports(f)
	ast.Inspect(f, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			n.Body = nil
			return n.Recv == nil || ast.IsExported(receiver(n))
		case *ast.ValueSpec: // a value may come from anywhere, as a sentinel error does
			n.Values = nil
		case *ast.SelectorExpr:
			if from, ok := n.X.(*ast.Ident); ok && hidden[from.Name] {
				names = append(names, from.Name+"."+n.Sel.Name)
			}
		}
		return true
	})
	return names
}

func receiver(method *ast.FuncDecl) string {
	for node := range ast.Preorder(method.Recv.List[0].Type) {
		if name, ok := node.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}
