package kerasgraph

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A Variable is a weight of a layer: one that its config calls for, one that is stored, or both.
type Variable struct {
	Owner, Name string // as in kerasconfig.Weight
	Shape       tensor.Shape
	IsTrainable bool
	Stored      *weights.Weight // nil if there is none
}

// Named is a stored weight of a layer, as its key describes it.
func Named(l *kerasconfig.Layer, stored *weights.Weight) Variable {
	name := ShortName(stored.Key)
	return Variable{OwnerIn(l.Name, stored.Key), name, stored.Shape, l.IsTrainable() && !IsStatistic(name), stored}
}

// FullName is as Keras prints it, such as "conv1/kernel".
func (v Variable) FullName(l *kerasconfig.Layer) string {
	if v.Owner == "" && v.Name == l.Name {
		return l.Path
	}
	return l.Path + "/" + v.OwnName()
}

// OwnName tells the weights of one layer apart: "kernel", "query/kernel", "forward/bias".
func (v Variable) OwnName() string {
	var parts []string
	for attribute := range strings.SplitSeq(v.Owner, "/") {
		if !slices.Contains([]string{"", "cell", "cells", "layer", "layers"}, attribute) {
			parts = append(parts, strings.TrimSuffix(strings.TrimSuffix(attribute, "_dense"), "_layer"))
		}
	}
	return strings.Join(append(parts, v.Name), "/")
}

// IsStatistic tells by its name a weight that training does not change, where no rule says so.
func IsStatistic(name string) bool {
	return strings.Contains(name, "moving_") || strings.Contains(name, "running_")
}

// ShareByName gives each weight to the layer whose name comes last in its key, or else to nil.
func ShareByName(layers []*kerasconfig.Layer, stored []*weights.Weight) map[*kerasconfig.Layer][]*weights.Weight {
	const maxParts = 8 // of a name with slashes
	named, shares := map[string]*kerasconfig.Layer{}, map[*kerasconfig.Layer][]*weights.Weight{}
	for _, l := range layers {
		named[l.Name] = l
	}
	for _, w := range stored {
		var owner *kerasconfig.Layer
		parts := strings.Split(w.Key, "/")
		for end := len(parts) - 1; end > 0 && owner == nil; end-- {
			for start := max(0, end-maxParts); start < end && owner == nil; start++ {
				owner = named[strings.Join(parts[start:end], "/")]
			}
		}
		shares[owner] = append(shares[owner], w)
	}
	return shares
}

// ShortName is the last part of a key, without ":0".
func ShortName(key string) string {
	name, _, _ := strings.Cut(key[strings.LastIndexByte(key, '/')+1:], ":")
	return name
}

// OwnerIn is the part of a key between the layer's name and the weight's.
func OwnerIn(layer, key string) string {
	folder := "/" + key[:strings.LastIndexByte(key, '/')+1]
	start := strings.LastIndex(folder, "/"+layer+"/")
	if start < 0 {
		return ""
	}
	return strings.Trim(folder[start+len(layer)+1:], "/")
}
