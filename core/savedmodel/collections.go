package savedmodel

import (
	"maps"
	"slices"

	"github.com/tfloupe/tfloupe/core/internal/wire"
)

// The lists of which a CollectionDef holds one.
const (
	nodeList  = wire.Bytes | 1
	bytesList = wire.Bytes | 2
	anyList   = wire.Bytes | 5
)

// CollectionNames lists the meta graph's collections, sorted.
func (m *MetaGraph) CollectionNames() []string { return slices.Sorted(maps.Keys(m.collections)) }

func (m *MetaGraph) eachItem(collection string, list wire.Tag, visit func(item *wire.Reader)) (err error) {
	for r := m.collections[collection].Read(&err); r.Next(); {
		if r.Tag != list {
			continue
		}
		for items := r.Nested(); items.Next(); {
			if items.Tag == wire.Bytes|1 {
				visit(&items)
			}
		}
	}
	return err
}

// CollectedNodes returns the node or tensor names in a collection such as "legacy_init_op".
func (m *MetaGraph) CollectedNodes(collection string) (names []string, err error) {
	err = m.eachItem(collection, nodeList, func(item *wire.Reader) { names = append(names, item.Text()) })
	return names, err
}

// CollectedVariables returns the tensor names, such as "dense/kernel:0", of the TF1 variables
// in a collection such as "trainable_variables".
func (m *MetaGraph) CollectedVariables(collection string) (names []string, err error) {
	err = m.eachItem(collection, bytesList, func(item *wire.Reader) { names = append(names, item.TextAt(1)) })
	return names, err
}

func (m *MetaGraph) collectedAssets() (assets []Asset, err error) {
	err = m.eachItem("saved_model_assets", anyList, func(item *wire.Reader) {
		assets = append(assets, decodeAsset(item.NestedAt(2)))
	})
	return assets, err
}
