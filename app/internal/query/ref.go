package query

import (
	"net/url"
	"strconv"
)

// Kind says what a Ref names. It appears in the URL fragment.
type Kind string

// The kinds that every tab knows. A tab may add its own.
const (
	KindSignature Kind = "signature"
	KindInput     Kind = "input"  // In is the signature
	KindOutput    Kind = "output" // In is the signature
	KindNode      Kind = "node"   // In is the function; "" for the top level
	KindFunction  Kind = "function"
	KindKey       Kind = "key"
	KindObject    Kind = "object" // Name is its id
)

// A Ref names something that can be selected. The zero Ref is nothing.
type Ref struct {
	Kind     Kind
	Name, In string
}

// NodeRef names a node of a function, or of the top level for "".
func NodeRef(function, node string) Ref { return Ref{KindNode, node, function} }

// FunctionRef names a library function.
func FunctionRef(name string) Ref { return Ref{Kind: KindFunction, Name: name} }

// SignatureRef names a signature.
func SignatureRef(key string) Ref { return Ref{Kind: KindSignature, Name: key} }

// KeyRef names a checkpoint key.
func KeyRef(key string) Ref { return Ref{Kind: KindKey, Name: key} }

// ObjectRef names an object of the object graph.
func ObjectRef(id int) Ref { return Ref{Kind: KindObject, Name: strconv.Itoa(id)} }

// IsZero reports whether the Ref names nothing.
func (r Ref) IsZero() bool { return r.Kind == "" }

// Object is the id of the object that the Ref names, or -1.
func (r Ref) Object() int {
	id, err := strconv.Atoi(r.Name)
	if err != nil || r.Kind != KindObject {
		return -1
	}
	return id
}

// Signature is the key of the signature that the Ref names or is a port of.
func (r Ref) Signature() (key string, ok bool) {
	switch r.Kind {
	case KindSignature:
		return r.Name, true
	case KindInput, KindOutput:
		return r.In, true
	}
	return "", false
}

// MarshalText escapes the names, since JSON would mangle a checkpoint key that is not UTF-8.
func (r Ref) MarshalText() ([]byte, error) {
	return []byte("kind=" + string(r.Kind) + "&name=" + url.QueryEscape(r.Name) + "&in=" + url.QueryEscape(r.In)), nil
}

// UnmarshalText reads what MarshalText wrote.
func (r *Ref) UnmarshalText(text []byte) error {
	values, err := url.ParseQuery(string(text))
	*r = Ref{Kind(values.Get("kind")), values.Get("name"), values.Get("in")}
	return err
}
