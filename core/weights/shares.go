package weights

import (
	"cmp"
	"math"
	"slices"
)

// A Share is all that has one role.
type Share struct {
	Role    Role  `json:"role"`
	Bytes   int64 `json:"bytes"`
	Tensors int   `json:"tensors"`
}

func (l *List) share(role Role) *Share {
	i := slices.IndexFunc(l.Shares, func(s Share) bool { return s.Role == role })
	if i < 0 {
		i, l.Shares = len(l.Shares), append(l.Shares, Share{Role: role})
	}
	return &l.Shares[i]
}

func (l *List) sum(files []File) {
	var graphFiles []string
	for _, file := range files {
		if l.share(file.Role).Bytes += file.Size; file.Role == Graph {
			graphFiles = append(graphFiles, file.Path)
		}
	}
	for i := range l.All {
		w := &l.All[i]
		if w.Role == Graph || w.IsConstant && w.Node.MetaGraph != l.main {
			continue
		}
		size := w.Size
		if w.IsShared {
			size = 0
		}
		if w.IsConstant || len(w.Parts) > 0 && slices.Contains(graphFiles, w.Parts[0].Shard.Name) {
			graph := l.share(Graph)
			size = min(size, graph.Bytes) // a compressed file is smaller than the constants in it
			graph.Bytes -= size
		}
		share := l.share(w.Role)
		share.Bytes, share.Tensors = saturate(share.Bytes, size), share.Tensors+1
		if w.Role == Weights && !w.IsShared {
			count, _ := w.Shape.Elements()
			l.Parameters, l.InConstants = saturate(l.Parameters, count), l.InConstants || w.IsConstant
		}
	}
	l.Shares = slices.DeleteFunc(l.Shares, func(s Share) bool { return s.Bytes == 0 && s.Tensors == 0 })
	slices.SortFunc(l.Shares, func(a, b Share) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Role, a.Role)) })
}

// saturate adds sizes that a damaged file may have made up.
func saturate(sum, more int64) int64 { return sum + min(more, math.MaxInt64-max(sum, 0)) }
