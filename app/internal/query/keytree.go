package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// MaxKeyDepth is how deep the tree of keys goes. What lies deeper is listed flat.
const MaxKeyDepth = 24

// A keyNode is a tensor, or a group of those whose names start alike.
type keyNode struct {
	name     string // in full; that of a group ends in the separator
	hidden   int    // bytes of name that the groups above it show
	depth    int
	item     int   // of a tensor
	members  []int // of a group
	bytes    int64
	role     weights.Role // of most of its bytes, or ""
	mixed    bool         // its members have several roles
	children []keyNode    // made when the group is first opened
}

// A keyTree splits and sorts a group only when it is opened, so 100,000 keys show at once.
type keyTree struct {
	list      *weights.List
	separator byte
	order     Order
	root      keyNode
	dtypes    []tensor.DType
}

func newKeyTree(list *weights.List, items []int, order Order, flat bool) *keyTree {
	tree := &keyTree{list: list, separator: list.Separator(), order: order, root: keyNode{members: items, depth: -1}}
	tree.sum(&tree.root)
	if flat {
		tree.root.children = make([]keyNode, len(items))
		for i, item := range items {
			tree.root.children[i] = tree.leaf(&tree.root, item)
		}
		tree.sort(tree.root.children)
	}
	for _, item := range items {
		if dtype := list.All[item].DType; !slices.Contains(tree.dtypes, dtype) && len(tree.dtypes) < 64 {
			tree.dtypes = append(tree.dtypes, dtype)
		}
	}
	return tree
}

// treeName is a tensor's name, with the second copies in a group of their own.
func treeName(list *weights.List, item int) string {
	if weight := &list.All[item]; weight.Role == weights.SecondCopy {
		return "(second copy)" + string(list.Separator()) + weight.Name
	}
	return list.All[item].Name
}

// scopeOf is the start of a tensor's name that its groups show. It is "" for no tensor.
func (t *keyTree) scopeOf(item int) string {
	if item < 0 {
		return ""
	}
	name := treeName(t.list, item)
	return name[:strings.LastIndexByte(name, t.separator)+1]
}

func (t *keyTree) leaf(parent *keyNode, item int) keyNode {
	return keyNode{name: treeName(t.list, item), hidden: len(parent.name), depth: parent.depth + 1, item: item, bytes: t.list.All[item].Size, role: t.list.All[item].Role}
}

func (t *keyTree) sum(group *keyNode) {
	var room [8]weights.Share
	shares := room[:0]
	for _, item := range group.members {
		role, bytes := t.list.All[item].Role, t.list.All[item].Size
		i := slices.IndexFunc(shares, func(share weights.Share) bool { return share.Role == role })
		if i < 0 {
			i, shares = len(shares), append(shares, weights.Share{Role: role})
		}
		shares[i].Bytes += bytes
		group.bytes += bytes
	}
	for _, share := range shares {
		if group.mixed = len(shares) > 1; !group.mixed || share.Bytes > group.bytes/2 {
			group.role = share.Role
		}
	}
}

func (t *keyTree) childrenOf(parent *keyNode) []keyNode {
	if parent.children != nil {
		return parent.children
	}
	var children []keyNode
	places, last := map[string]int{}, -1
	for _, item := range parent.members {
		name := treeName(t.list, item)
		slash := strings.IndexByte(name[len(parent.name):], t.separator)
		if slash < 0 || parent.depth+1 == MaxKeyDepth {
			children = append(children, t.leaf(parent, item))
			continue
		}
		// Most names are sorted, and so belong where the last one did.
		if prefix := name[:len(parent.name)+slash+1]; last < 0 || children[last].name != prefix {
			var found bool
			if last, found = places[prefix]; !found {
				last, places[prefix] = len(children), len(children)
				children = append(children, keyNode{name: prefix, hidden: len(parent.name), depth: parent.depth + 1})
			}
		}
		children[last].members = append(children[last].members, item)
	}
	for _, place := range places {
		if group := &children[place]; len(group.members) == 1 {
			*group = t.leaf(parent, group.members[0])
		} else {
			group.name = t.sharedPrefix(group.members)
			t.sum(group)
		}
	}
	t.sort(children)
	parent.children = children
	return children
}

// sharedPrefix joins a chain of groups that have nothing else in them into one row.
func (t *keyTree) sharedPrefix(members []int) string {
	prefix := treeName(t.list, members[0])
	prefix = prefix[:strings.LastIndexByte(prefix, t.separator)+1]
	for _, item := range members {
		for name := treeName(t.list, item); !strings.HasPrefix(name, prefix); {
			prefix = prefix[:strings.LastIndexByte(prefix[:len(prefix)-1], t.separator)+1]
		}
	}
	return prefix
}

func (t *keyTree) sort(nodes []keyNode) {
	type ranked struct {
		number int64
		text   string
	}
	ranks, places := make([]ranked, len(nodes)), make([]int32, len(nodes))
	for i := range nodes {
		node, rank := &nodes[i], &ranks[i]
		places[i] = int32(i)
		switch by := t.order.By; {
		case by == "bytes":
			rank.number = node.bytes
		case by == "role":
			rank.text = node.role.Title()
		case by == "" && node.role == weights.ObjectGraph: // it is no variable, so it comes last
			rank.number = 2
		case by == "" && node.role == weights.SecondCopy:
			rank.number = 1
		case by == "" || by == "name" || node.members != nil:
		case by == "key":
			rank.text = t.list.All[node.item].Key
		case by == "dtype":
			rank.text = t.list.All[node.item].DType.String()
		case by == "shape":
			rank.number, _ = t.list.All[node.item].Shape.Elements()
		}
	}
	slices.SortFunc(places, func(a, b int32) int {
		order := cmp.Compare(ranks[a].number, ranks[b].number)
		if order == 0 && ranks[a].text != ranks[b].text {
			order = plain.CompareNaturally(ranks[a].text, ranks[b].text)
		}
		if order == 0 {
			order = plain.CompareNaturally(nodes[a].name[nodes[a].hidden:], nodes[b].name[nodes[b].hidden:])
		}
		if t.order.Descending {
			return -order
		}
		return order
	})
	unsorted := slices.Clone(nodes)
	for i, place := range places {
		nodes[i] = unsorted[place]
	}
}

// A keyLine is a row of the tree as it is folded.
type keyLine struct {
	*keyNode
	open bool
}

// lines lists the rows below a group. It recurses at most MaxKeyDepth deep.
func (t *keyTree) lines(to []keyLine, group *keyNode, isOpen func(*keyNode) bool) []keyLine {
	children := t.childrenOf(group)
	for i := range children {
		child := &children[i]
		open := child.members != nil && isOpen(child)
		if to = append(to, keyLine{child, open}); open {
			to = t.lines(to, child, isOpen)
		}
	}
	return to
}
