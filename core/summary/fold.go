package summary

import "strings"

// Outer is the scope around every row, with its last slash, which says nothing to a reader. It may be "".
func Outer(rows []Row) (outer string) {
	for i, row := range rows {
		if i == 0 {
			outer = row.Scope + "/"
		}
		for outer != "" && !strings.HasPrefix(row.Scope+"/", outer) {
			outer = outer[:strings.LastIndexByte(outer[:len(outer)-1], '/')+1]
		}
	}
	for _, row := range rows {
		if len(row.Scope) >= len(outer) {
			return outer
		}
	}
	return outer[:strings.LastIndexByte(strings.TrimSuffix(outer, "/"), '/')+1] // there is one layer
}

// Fold joins the rows that agree in the first few parts of their scopes, below the Outer one.
// A joined row stands where its last one stood, and has that one's output. Its activations are those of all.
func Fold(rows []Row, depth int) (folded []Row) {
	outer, scopes, lastOf := Outer(rows), make([]string, len(rows)), map[string]int{}
	for i, row := range rows {
		if scopes[i] = row.Scope; len(row.Scope) >= len(outer) {
			parts := strings.SplitN(row.Scope[len(outer):], "/", depth+1)
			scopes[i] = outer + strings.Join(parts[:min(depth, len(parts))], "/")
			lastOf[scopes[i]] = i
		}
	}
	open := map[string]*Group{}
	for i, row := range rows {
		last, isInside := lastOf[scopes[i]]
		if open[scopes[i]] == nil {
			open[scopes[i]] = &Group{}
		}
		if open[scopes[i]].Join(row); !isInside || last == i {
			joined := open[scopes[i]].Row
			joined.Scope = scopes[i]
			folded = append(folded, joined)
			delete(open, scopes[i])
		}
	}
	return folded
}

// A Group is some rows as one, with the kind of the costliest and without their Weights.
type Group struct {
	Row
	Rows int
	most Cost
}

// Join adds the next row.
func (g *Group) Join(row Row) {
	if g.Rows++; g.Rows == 1 || row.MACs > g.most.MACs || g.most.MACs == 0 && row.Parameters > g.most.Parameters {
		g.Kind, g.Category, g.Node, g.Drawn, g.most = row.Kind, row.Category, row.Node, row.Drawn, row.Cost
	}
	g.Add(row.Cost)
	g.OutputShape, g.Uncounted, g.IsUnsized = row.OutputShape, g.Uncounted+row.Uncounted, g.IsUnsized || row.IsUnsized
}
