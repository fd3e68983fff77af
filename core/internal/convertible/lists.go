package convertible

import (
	_ "embed"
	"encoding/json"
	"errors"
	"slices"
	"sync"
)

// test/fixtures/lite/tools has the scripts that write these.
var (
	//go:embed op_lists.json
	opLists []byte
	//go:embed tried_types.json
	triedTypes []byte
)

// knowledge is what is known of the converter of TensorFlow 2.19.
type knowledge struct {
	Builtin, Structural, Flex []string // each sorted

	leftOver map[string]map[string][]string // by dtype and op, where the lists do not tell
}

var known = sync.OnceValue(func() *knowledge {
	k := &knowledge{}
	if err := errors.Join(json.Unmarshal(opLists, k), json.Unmarshal(triedTypes, &k.leftOver)); err != nil {
		panic(err)
	}
	return k
})

func has(sorted []string, op string) bool {
	_, found := slices.BinarySearch(sorted, op)
	return found
}

func (k *knowledge) vanishes(op string) bool { return has(k.Builtin, op) || has(k.Structural, op) }
