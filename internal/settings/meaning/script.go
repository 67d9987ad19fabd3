package meaning

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// script returns the syntax tree of a JavaScript module.
func script(text []byte) ([]byte, bool) {
	tree, err := js.Parse(parse.NewInputString(string(text)), js.Options{})
	if err != nil {
		return nil, false
	}
	return appendNode(nil, reflect.ValueOf(tree)), true
}

// appendNode spells out every field of a node. The library's own printers keep
// brackets and quotes, which are what formatters change.
func appendNode(b []byte, v reflect.Value) []byte {
	if (v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer) && v.IsNil() {
		return append(b, '-')
	}
	switch node := v.Interface().(type) {
	case js.Scope, js.OpPrec:
		return b
	case *js.Var:
		return fmt.Appendf(b, "$%q", node.Data)
	case []byte:
		return fmt.Appendf(b, "%q", unquoted(string(node)))
	case []js.IStmt:
		v = reflect.ValueOf(slices.DeleteFunc(slices.Clone(node), saysNothing))
	case js.INode:
		if inner := unwrapped(node); inner != nil {
			return appendNode(b, reflect.ValueOf(inner))
		}
	}
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		return appendNode(b, v.Elem())
	case reflect.Slice:
		b = append(b, '[')
		for i := range v.Len() {
			b = appendNode(b, v.Index(i))
		}
	case reflect.Struct:
		b = append(b, v.Type().Name()+"["...)
		for i := range v.NumField() {
			if v.Field(i).CanInterface() {
				b = appendNode(b, v.Field(i))
			}
		}
	default:
		b = fmt.Append(b, v.Interface())
	}
	return append(b, ']')
}

func saysNothing(s js.IStmt) bool {
	_, empty := s.(*js.EmptyStmt)
	return empty
}

// unwrapped returns what stands in brackets that make no difference, or nil.
func unwrapped(node js.INode) js.INode {
	switch node := node.(type) {
	case *js.GroupExpr:
		switch node.X.(type) {
		case *js.DotExpr, *js.IndexExpr, *js.CallExpr: // they end a chain of ?.
		default:
			return node.X
		}
	case *js.BlockStmt:
		if len(node.List) != 1 {
			return nil
		}
		switch node.List[0].(type) {
		case *js.VarDecl, *js.FuncDecl, *js.ClassDecl: // they are local to the block
		default:
			return node.List[0]
		}
	}
	return nil
}

// unquoted spells a string literal the same in either kind of quotes.
func unquoted(token string) string {
	if len(token) < 2 || token[0] != '"' && token[0] != '\'' {
		return token
	}
	return `"` + strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `\'`, `'`).Replace(token[1:len(token)-1])
}
