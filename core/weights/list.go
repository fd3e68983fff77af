package weights

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/objects"
)

// A Store is the files in which a model keeps tensors under keys: a checkpoint, an HDF5 file, a flatbuffer.
type Store struct {
	Prefix    string // that TensorFlow knows a checkpoint by; else ""
	Keys      int
	Shards    []*Shard
	Separator byte // between the parts of a name; 0 for a slash
}

// A Listing is what a format says of a model's tensors.
type Listing struct {
	Keyed     []Weight // in any order. Name defaults to the key, and Role to Weights
	Constants []Weight // in the order of the graphs
	Baked     int      // how many of the first Constants are listed beside the keys of a Store
	Objects   *objects.Graph
	KeySuffix string // that people leave off a key

	// The rest is filled in for the format.
	Store *Store
	Main  int    // position of the main meta graph
	Files []File // those that are not just tensor data
}

// A File is bytes that have one role, apart from any weights that lie in it.
type File struct {
	Path string
	Size int64
	Role Role
}

// A List is safe for concurrent use. Callers must not change its fields.
type List struct {
	All          []Weight       // those with a key of their own, ascending, and then the constants
	Store        *Store         // nil if it has only constants
	Objects      *objects.Graph // that the weights' Object counts in, or nil
	Shares       []Share        // the largest first; none is empty
	Parameters   int64          // the elements of all weights, each counted once
	HasQuantized bool           // some have a Quantization
	InConstants  bool           // the model has no variables, so its float constants count as its weights

	keyed, baked, main int
	keySuffix          string
	byNode             func() map[Node]int
}

// NewList sorts and sums up a listing, which it takes over.
func NewList(listing Listing) *List {
	keyed := listing.Keyed
	if byKey := func(a, b Weight) int { return strings.Compare(a.Key, b.Key) }; !slices.IsSortedFunc(keyed, byKey) {
		slices.SortStableFunc(keyed, byKey)
	}
	l := &List{
		All: append(keyed, listing.Constants...), Store: listing.Store, Objects: listing.Objects,
		keyed: len(keyed), baked: listing.Baked, main: listing.Main, keySuffix: listing.KeySuffix,
	}
	for i := range l.All {
		w := &l.All[i]
		w.Name, w.Role = cmp.Or(w.Name, l.ShortKey(w)), cmp.Or(w.Role, Weights)
		l.HasQuantized = l.HasQuantized || w.Quantization != nil
	}
	l.byNode = sync.OnceValue(l.indexNodes)
	l.sum(listing.Files)
	return l
}

// Keyed returns those that have a key of their own. Their positions are the same in All.
func (l *List) Keyed() []Weight { return l.All[:l.keyed] }

// Listed returns the positions in All of what stands for the model's tensors: those with keys and the weights in StableHLO modules or, without
// a Store, the constants of the meta graph at that position, where -1 is the main one.
func (l *List) Listed(metaGraph int) (first, end int) {
	if l.Store != nil {
		return 0, l.keyed + l.baked
	}
	if metaGraph < 0 {
		metaGraph = l.main
	}
	return sort.Search(len(l.All), func(i int) bool { return l.All[i].Node.MetaGraph >= metaGraph }),
		sort.Search(len(l.All), func(i int) bool { return l.All[i].Node.MetaGraph > metaGraph })
}

// Index returns the position in All of the weight with a key of its own.
func (l *List) Index(key string) (int, bool) {
	return sort.Find(l.keyed, func(i int) int { return strings.Compare(key, l.All[i].Key) })
}

// Key returns the weight with a key of its own, or nil.
func (l *List) Key(key string) *Weight {
	if i, found := l.Index(key); found {
		return &l.All[i]
	}
	return nil
}

// IndexOfNode returns the position in All of the weight that a node holds.
func (l *List) IndexOfNode(node Node) (int, bool) {
	i, found := l.byNode()[node]
	return i, found
}

func (l *List) indexNodes() map[Node]int {
	byNode := map[Node]int{}
	for i := range slices.Backward(l.All) {
		if node := l.All[i].Node; node != nil {
			byNode[*node] = i
		}
	}
	return byNode
}

// ShortKey is a key without the ending that all of its kind have.
func (l *List) ShortKey(w *Weight) string { return strings.TrimSuffix(w.Key, l.keySuffix) }

// Path is the dotted path of a weight's object, or "" if no path leads to one.
func (l *List) Path(w *Weight) string {
	path, _ := l.Objects.Path(w.Object)
	return path
}

// Separator is what parts the scopes of a name.
func (l *List) Separator() byte {
	if l.Store == nil || l.Store.Separator == 0 {
		return '/'
	}
	return l.Store.Separator
}
