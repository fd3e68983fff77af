package tensor

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// String is TensorFlow's Python name for the type, such as "float32" or "int64_ref".
func (d DType) String() string {
	name := d.traits().name
	switch {
	case name == "":
		return "dtype_" + strconv.Itoa(int(d))
	case d != d.Base():
		return name + "_ref"
	}
	return name
}

// EnumName is the type's name in TensorFlow's DataType, such as "DT_FLOAT" or "DT_INT64_REF".
func (d DType) EnumName() string {
	name := d.String()
	switch d.Base() {
	case Float16:
		name = "half" + strings.TrimPrefix(name, "float16")
	case Float32:
		name = "float" + strings.TrimPrefix(name, "float32")
	case Float64:
		name = "double" + strings.TrimPrefix(name, "float64")
	}
	return "DT_" + strings.ToUpper(name)
}

// MarshalJSON writes the type's name, or null for Invalid.
func (d DType) MarshalJSON() ([]byte, error) {
	if d == Invalid {
		return []byte("null"), nil
	}
	return json.Marshal(d.String())
}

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
