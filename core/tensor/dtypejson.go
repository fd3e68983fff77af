package tensor

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// UnmarshalJSON reads what MarshalJSON wrote.
func (d *DType) UnmarshalJSON(data []byte) error {
	name := Invalid.String() // which null leaves as it is
	if err := json.Unmarshal(data, &name); err != nil {
		return err
	}
	base, isRef := strings.CutSuffix(name, "_ref")
	number := slices.IndexFunc(dtypes[:], func(t traits) bool { return t.name == base })
	if number < 0 {
		var err error
		if number, err = strconv.Atoi(strings.TrimPrefix(name, "dtype_")); err != nil {
			return fmt.Errorf("%q is no dtype", name)
		}
	}
	if *d = DType(number); isRef {
		*d += refOffset
	}
	return nil
}
