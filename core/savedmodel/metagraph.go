// Package savedmodel reads meta graphs: a graph with its signatures, assets, saver and objects.
package savedmodel

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/ops"
)

// A MetaGraph is safe for concurrent use. Callers must not change its fields.
type MetaGraph struct {
	Tags              []string
	TensorFlowVersion string         // of the writer; "" if not stored
	Graph             *graph.Graph   // never nil
	Signatures        []*Signature   // by key, internal ones included
	Assets            []Asset        // in stored order
	Saver             *Saver         // nil without one
	Objects           *objects.Graph // nil in TF1 models
	Problems          []*fault.Error // the parts that could not be read

	collections map[string]wire.Message
}

// An Asset is a file that the graph is told the path of when it is loaded.
type Asset struct {
	Filename string `json:"filename"` // as stored; normally a name inside assets/
	Tensor   string `json:"tensor"`   // that is fed the path
}

// A Saver names the nodes that save and restore the variables.
type Saver struct {
	FilenameTensor, SaveTensor, RestoreOp string
}

// Decode reads the meta graphs of a SavedModel. It is for this module only.
func Decode(ctx context.Context, message wire.Message) (metaGraphs []*MetaGraph, err error) {
	for r := message.Read(&err); r.Next(); {
		if r.Tag == wire.Bytes|2 {
			if r.Uint() == 0 {
				r.Fail("a meta graph is empty")
				break
			}
			metaGraph, err := DecodeMetaGraph(ctx, r.Message())
			if err != nil {
				return nil, err
			}
			metaGraphs = append(metaGraphs, metaGraph)
		}
	}
	if err != nil {
		return nil, err
	}
	return metaGraphs, nil
}

// DecodeMetaGraph reads a MetaGraphDef. It is for this module only.
func DecodeMetaGraph(ctx context.Context, message wire.Message) (*MetaGraph, error) {
	m := &MetaGraph{collections: map[string]wire.Message{}}
	declared, signatures := map[string]ops.Def{}, map[string]*Signature{}
	var graphs []wire.Message
	var err error
	for r := message.Read(&err); r.Next(); {
		switch r.Tag {
		case wire.Bytes | 1:
			m.decodeInfo(r.Nested(), declared)
		case wire.Bytes | 2:
			graphs = append(graphs, r.Message())
		case wire.Bytes | 3:
			m.Saver = &Saver{r.TextAt(1), r.TextAt(2), r.TextAt(3)}
		case wire.Bytes | 4:
			m.collections[r.TextAt(1)] = r.MessageAt(2)
		case wire.Bytes | 5:
			key, value := r.Entry()
			signatures[key] = decodeSignature(key, value)
		case wire.Bytes | 6:
			m.Assets = append(m.Assets, decodeAsset(r.Nested()))
		case wire.Bytes | 7:
			m.decodeObjects(r.Message())
		}
	}
	if err != nil {
		return nil, err
	}
	if m.Graph, err = graph.Decode(ctx, graphs...); err != nil {
		return nil, err
	}
	m.Graph.Declared = declared
	m.Problems = append(m.Problems, m.Graph.Problems...)
	m.Signatures = slices.SortedFunc(maps.Values(signatures), func(a, b *Signature) int { return cmp.Compare(a.Key, b.Key) })
	if len(m.Assets) == 0 {
		m.Assets, err = m.collectedAssets()
	}
	return m, err
}

func (m *MetaGraph) decodeInfo(r wire.Reader, declared map[string]ops.Def) {
	for r.Next() {
		switch r.Tag {
		case wire.Bytes | 2:
			for list := r.Nested(); list.Next(); {
				if list.Tag == wire.Bytes|1 {
					def := ops.DecodeDef(list.Nested())
					declared[def.Name] = def
				}
			}
		case wire.Bytes | 4:
			m.Tags = append(m.Tags, r.Text())
		case wire.Bytes | 5:
			m.TensorFlowVersion = r.Text()
		}
	}
}

func (m *MetaGraph) decodeObjects(message wire.Message) {
	decoded, err := objects.DecodeSaved(message)
	if err != nil {
		problem := *fault.From(message.File(), err)
		problem.Detail = strings.TrimSpace(problem.Detail + " The object graph is left out.")
		m.Problems = append(m.Problems, &problem)
		return
	}
	m.Objects = decoded
}

func decodeAsset(r wire.Reader) Asset {
	var asset Asset
	for r.Next() {
		switch r.Tag {
		case wire.Bytes | 1:
			asset.Tensor = r.TextAt(1)
		case wire.Bytes | 2:
			asset.Filename = r.Text()
		}
	}
	return asset
}

// Signature returns the signature with that key, or nil.
func (m *MetaGraph) Signature(key string) *Signature {
	i, found := slices.BinarySearchFunc(m.Signatures, key, func(s *Signature, key string) int { return cmp.Compare(s.Key, key) })
	if !found {
		return nil
	}
	return m.Signatures[i]
}

// PublicSignatures returns the signatures that are there to be called, serving_default first.
func (m *MetaGraph) PublicSignatures() []*Signature {
	var public []*Signature
	for _, signature := range m.Signatures {
		if signature.Key == DefaultSignatureKey {
			public = slices.Insert(public, 0, signature)
		} else if !signature.IsInternal() {
			public = append(public, signature)
		}
	}
	return public
}

// HasTags reports whether the meta graph has exactly this set of tags, which is how loaders choose one.
func (m *MetaGraph) HasTags(tags []string) bool {
	set := func(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
	return slices.Equal(set(m.Tags), set(tags))
}

// Main returns the meta graph that is tagged just "serve", else the first that has that tag, else the first, or nil.
func Main(metaGraphs []*MetaGraph) *MetaGraph {
	var main *MetaGraph
	for _, candidate := range metaGraphs {
		if candidate.HasTags([]string{"serve"}) {
			return candidate
		}
		if main == nil || slices.Contains(candidate.Tags, "serve") && !slices.Contains(main.Tags, "serve") {
			main = candidate
		}
	}
	return main
}
