package scene

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
)

const (
	opWidth       = 180 // at least
	scopeWidth    = 240
	portWidth     = 136
	chipRowWidth  = 280 // at most, unless one chip is wider
	maxChips      = 8
	chipGap       = 4
	textGap       = 16 // between a title and its note
	maxTitleRunes = 44
	maxNoteRunes  = 32
	maxWeights    = 6
	maxChipRunes  = 96 // which leaves room for any real shape after a name
)

// A summary is what a scope's box says of its contents.
type summary struct {
	kind       string // its main op and activation; "" when no op stands out
	category   ops.Category
	weights    []tensor.Shape // at most one more than a box lists
	parameters int64
}

// Ranks of prominence. An op from describesMany up can speak for a scope of any size.
const (
	bookkeeping   = 0
	describesMany = 5
	fewNodes      = 12
)

// prominence ranks ops by how well each describes the layer that it is in.
func (s *Scene) prominence(op string, hasWeights bool) int {
	switch role := s.graph.Dialect.Role(op); {
	case role == graph.Bookkeeping || role == graph.LoopEnd:
		return bookkeeping
	case role == graph.Lookup && hasWeights:
		return describesMany // an embedding
	}
	return [...]int{
		ops.Other: bookkeeping, ops.Arithmetic: 1, ops.Input: 2, ops.Activation: 3, ops.Reduction: 4,
		ops.Normalization: describesMany + 1, ops.Control: describesMany + 2, ops.Linear: describesMany + 3,
	}[s.graph.Dialect.Category(op)]
}

func (s *Scene) summarize(item int) *summary {
	if known := s.scope(item).summary; known != nil {
		return known
	}
	sum, counts, weights := &summary{}, map[string]int{}, map[Chip]bool{}
	for _, node := range s.NodesOf(item) {
		counts[s.graph.Nodes[node].Op]++
		for i, chip := range s.graph.Nodes[node].Chips {
			chip.Position = 0 // the rest tells weights apart
			if shape, isWeight := s.graph.WeightShape(node, i); isWeight && !weights[chip] {
				count, _ := shape.Elements()
				if weights[chip], sum.parameters = true, sum.parameters+count; len(sum.weights) <= maxWeights {
					sum.weights = append(sum.weights, shape)
				}
			}
		}
	}
	var activations []string
	rivals, best, rescales := 0, 0, false
	for _, op := range slices.Sorted(maps.Keys(counts)) {
		rescales = rescales || s.graph.Dialect.Role(op) == graph.Rescales
		if s.graph.Dialect.Category(op) == ops.Activation {
			activations = append(activations, op)
		}
		switch rank := s.prominence(op, len(weights) > 0); {
		case rank > best:
			sum.kind, sum.category, rivals, best = op, s.graph.Dialect.Category(op), counts[op], rank
		case rank == best:
			rivals += counts[op]
		}
	}
	if rivals != 1 || best < describesMany && len(s.NodesOf(item)) > fewNodes {
		sum.kind = ""
	}
	// Keras spells a normalization out in arithmetic and means.
	if rescales && len(weights) > 0 && best <= describesMany {
		sum.kind, sum.category = "Normalization", ops.Normalization
	}
	if sum.kind != "" && len(activations) == 1 && counts[activations[0]] == 1 && activations[0] != sum.kind {
		sum.kind += " + " + activations[0]
	}
	s.scope(item).summary = sum
	return sum
}

// nodeBox words and measures the box of a node.
func (s *Scene) nodeBox(item int) picture.Box {
	node := &s.graph.Nodes[item]
	b := picture.Box{ID: item, Kind: node.Kind, Name: node.Name, Rect: picture.Rect{Height: picture.RowHeight}}
	if node.Kind != picture.Op {
		b.Title, b.Note = picture.Shorten(node.Name, maxTitleRunes), "input"
		if node.Kind == picture.Output {
			b.Note = "output"
		}
		b.Width = max(portWidth, picture.NoteFont.Width(b.Note+" ")+picture.NameFont.Width(b.Title)+2*picture.PortPadding)
		return b
	}
	b.Title, b.Category = picture.Shorten(node.Op, maxTitleRunes), s.graph.Dialect.Category(node.Op)
	b.Note = picture.Shorten(noteOf(s.titles[item], node.Op), maxNoteRunes)
	b.Width = max(opWidth, picture.OpIndent+picture.TitleFont.Width(b.Title)+textGap+picture.NoteFont.Width(b.Note)+picture.Padding)
	s.addChips(&b, node.Chips)
	return b
}

// noteOf is what a node's title adds to its op. For a scope of one op, that is the scope.
func noteOf(title, op string) string {
	slash := strings.LastIndexByte(title, '/')
	last, op := strings.ToLower(strings.ReplaceAll(title[slash+1:], "_", "")), strings.ToLower(strings.ReplaceAll(op, "_", ""))
	if last == op || last+"v2" == op || slash > 0 && (strings.HasPrefix(last, op) || len(title) > maxNoteRunes) {
		return title[:max(slash, 0)]
	}
	return title
}

func (s *Scene) addChips(b *picture.Box, chips []Chip) {
	x := 0
	for i, chip := range chips[:min(len(chips), maxChips)] {
		text := picture.Shorten(s.graph.ChipText(b.ID, i), maxChipRunes)
		if i == maxChips-1 && len(chips) > maxChips {
			text, chip.Kind = plain.Number(len(chips)-i)+" more", picture.Remark
		}
		width := picture.SmallFont.Width(text) + 2*picture.ChipPadding
		if i == 0 || x+width > max(chipRowWidth, b.Width-picture.Padding) {
			x, b.Height = picture.OpIndent-2, b.Height+picture.ChipHeight+chipGap
		}
		b.Chips = append(b.Chips, picture.Chip{X: x, Y: b.Height - picture.ChipHeight - 6, Width: width, Kind: chip.Kind, Text: text})
		b.Width = max(b.Width, x+width+picture.Padding)
		x += width + chipGap
	}
}

// weightsText gives the shapes of a layer's weights, the largest first, or for many their size.
func (sum *summary) weightsText() string {
	const maxLetters = 40
	var shapes []string
	if len(sum.weights) <= maxWeights {
		sorted := slices.SortedStableFunc(slices.Values(sum.weights), func(a, b tensor.Shape) int { return len(b) - len(a) })
		for first, end := 0, 0; first < len(sorted); first = end {
			for end < len(sorted) && sorted[end].Equal(sorted[first]) {
				end++
			}
			shapes = append(shapes, strings.TrimPrefix(strconv.Itoa(end-first)+"×"+sorted[first].String(), "1×"))
		}
	}
	if text := strings.Join(shapes, " "); text != "" && len(text) <= maxLetters {
		return text
	}
	return plain.Count(sum.parameters, "parameter")
}

// scopeBox words the box of a scope, and measures it if it is closed.
func (s *Scene) scopeBox(item int, open bool) picture.Box {
	sum := s.summarize(item)
	b := picture.Box{ID: item, Kind: picture.Closed, Name: s.scope(item).name, Category: sum.category}
	b.Title, b.Note = picture.Shorten(s.titles[item], maxTitleRunes), plain.Count(len(s.NodesOf(item)), "node")
	if open {
		if b.Kind = picture.Open; sum.parameters > 0 {
			b.Note += ", " + plain.Count(sum.parameters, "parameter")
		}
		return b
	}
	if sum.kind != "" && !s.scope(item).isSection {
		b.Note = picture.Shorten(sum.kind, maxTitleRunes)
	}
	b.Width = picture.ScopeIndent + picture.NameFont.Width(b.Title) + textGap + picture.NoteFont.Width(b.Note) + picture.Padding
	if len(sum.weights) > 0 {
		text := sum.weightsText()
		width := picture.SmallFont.Width(text) + 2*picture.ChipPadding
		b.Chips = []picture.Chip{{Y: (picture.RowHeight - picture.ChipHeight) / 2, Width: width, Kind: picture.Weight, Text: text}}
		b.Width += width + chipGap
	}
	b.Width, b.Height = max(b.Width, scopeWidth), picture.RowHeight
	return b
}
