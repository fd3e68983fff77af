// Package vhlo reads a StableHLO module from MLIR bytecode in the VHLO dialect, which is its portable form.
package vhlo

import (
	"errors"
	"fmt"
	"iter"
	"strings"
)

// The limits of the reader.
const (
	MaxSize    = 256 << 20 // bytes of a module
	MaxOps     = 1 << 20
	MaxDepth   = 64 // of regions, and of attributes and types
	MaxVersion = 6  // of the bytecode
	// maxExpansion bounds what sharing can add: a name or a constant is stored once, however many ops have it.
	maxExpansion = 128 << 20
)

// These say that a module, which may be healthy, is of a kind that Read does not take.
var (
	ErrText         = errors.New("is MLIR text, not bytecode")
	ErrOtherDialect = errors.New("is bytecode in another dialect than VHLO")
	ErrTooNew       = errors.New("has a later bytecode version than tfloupe reads")
	ErrTooLarge     = fmt.Errorf("is past a limit of tfloupe (%d MiB, %d ops, %d levels of nesting)", MaxSize>>20, MaxOps, MaxDepth)
)

// A Damage says why a module cannot be right. Like the other errors, it completes "The module ".
type Damage string

func (d Damage) Error() string { return string(d) }

// A Module refers to the bytes that it was read from.
type Module struct {
	Producer  string
	Dialects  []string
	Functions []*Function // in stored order
}

// Function returns the function of that name, or nil.
func (m *Module) Function(name string) *Function {
	for _, function := range m.Functions {
		if function.Name == name {
			return function
		}
	}
	return nil
}

// A Function has no ops if it is only declared.
type Function struct {
	Name      string
	Signature *Type
	Region
}

// A Region is a list of ops, of which the last gives its results.
type Region struct {
	Arguments []*Value
	Ops       []*Op
}

// AllOps yields the ops of the region and of those inside it.
func (r *Region) AllOps() iter.Seq[*Op] { return func(yield func(*Op) bool) { r.walk(yield) } }

func (r *Region) walk(yield func(*Op) bool) bool {
	for _, op := range r.Ops {
		if !yield(op) {
			return false
		}
		for i := range op.Regions {
			if !op.Regions[i].walk(yield) {
				return false
			}
		}
	}
	return true
}

// A Value is an argument or a result.
type Value struct {
	ID   int // counts through its function: the arguments, then each op's results and its regions
	Type *Type
}

// An Op is one operation. The casts between dialects are left out.
type Op struct {
	Name      string // "add" for VHLO's add_v1, and "sdy.return" for an op of another dialect
	Versioned string // "add_v1"; "" for another dialect
	Location  string // the name that the exporter gave it, or ""
	Source    Source
	Operands  []*Value
	Results   []*Value
	Regions   []Region
	Attrs     []Named

	HasUnnamedAttrs bool // its layout is not known, so Attrs lacks some
}

// A Source is the expression of the exporting program that made an op. The zero Source is none.
type Source struct {
	File string
	Line uint64

	entry uint64 // tells the expressions of one line apart
}

// Attr is the attribute of that name. Without one, its Kind is Absent.
func (o *Op) Attr(name string) *Attr {
	for _, attr := range o.Attrs {
		if attr.Name == name {
			return attr.Attr
		}
	}
	return &Attr{}
}

// Target is what a call, a custom call or a composite names.
func (o *Op) Target() (name string, applies bool) {
	switch o.Name {
	case "call":
		return o.Attr("callee").Text, true
	case "custom_call":
		return o.Attr("call_target_name").Text, true
	case "composite":
		return o.Attr("name").Text, true
	}
	return "", false
}

// IsReturn reports whether the op hands over the results of its region.
func (o *Op) IsReturn() bool { return o.Name == "return" || strings.HasSuffix(o.Name, ".return") }
