package tfjs

import (
	"cmp"
	"encoding/base64"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/tensor"
	"google.golang.org/protobuf/encoding/protowire"
)

// schema has the fields that the readers of a graph use, each as name:number:type. A type in braces is a map from strings.
// With it, protobuf's JSON form becomes the binary one, so that one reader serves both.
const schema = `Graph node:1:Node library:2:Library versions:4:Versions
Node name:1:text op:2:text input:3:text device:4:text attr:5:{Attr}
Attr list:1:List s:2:bytes i:3:int f:4:float b:5:bool type:6:dtype shape:7:Shape tensor:8:Tensor placeholder:9:text func:10:Func
List s:2:bytes i:3:int f:4:float b:5:bool type:6:dtype shape:7:Shape tensor:8:Tensor func:9:Func
Shape dim:2:Dim unknownRank:3:bool
Dim size:1:int
Tensor dtype:1:dtype tensorShape:2:Shape tensorContent:4:bytes floatVal:5:float intVal:7:int stringVal:8:bytes int64Val:10:int boolVal:11:bool halfVal:13:int
Func name:1:text attr:2:{Attr}
Library function:1:Function
Function signature:1:OpDef nodeDef:3:Node ret:4:{text} attr:5:{Attr} controlRet:6:{text}
OpDef name:1:text inputArg:2:Arg outputArg:3:Arg isStateful:17:bool controlOutput:20:text
Arg name:1:text type:3:dtype typeAttr:4:text numberAttr:5:text typeListAttr:6:text
Versions producer:1:int minConsumer:2:int
Signature inputs:1:{Port} outputs:2:{Port} methodName:3:text
Port name:1:text dtype:2:dtype tensorShape:3:Shape cooSparse:4:Sparse
Sparse valuesTensorName:1:text indicesTensorName:2:text denseShapeTensorName:3:text`

type field struct {
	number protowire.Number
	kind   string
}

var fields = sync.OnceValue(func() map[[2]string]field {
	all := map[[2]string]field{}
	for line := range strings.Lines(schema) {
		words := strings.Fields(line)
		for _, word := range words[1:] {
			parts := strings.Split(word, ":")
			number, _ := strconv.Atoi(parts[1]) // the schema is well formed
			all[[2]string{words[0], parts[0]}] = field{protowire.Number(number), parts[2]}
		}
	}
	return all
})

var dtypeNumbers = sync.OnceValue(func() map[string]int64 {
	numbers := map[string]int64{}
	for dtype := tensor.Float32; dtype <= tensor.Uint2; dtype++ {
		numbers[dtype.EnumName()], numbers[dtype.EnumName()+"_REF"] = int64(dtype), int64(dtype)+100
	}
	return numbers
})

// An encoder leaves out the fields that it does not know.
type encoder struct {
	// valuesOf gives the fields that complete the tensor of a Const node.
	valuesOf func(node string, tensor value) []byte
	constant string // the name of the Const node that is being encoded, if any
}

func appendBytes(to []byte, number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(to, number, protowire.BytesType), content)
}

func appendInt(to []byte, number protowire.Number, n int64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(to, number, protowire.VarintType), uint64(n))
}

func (e *encoder) message(kind string, v value) (encoded []byte) {
	if kind == "Node" {
		if e.constant = ""; v.Get("op").Text() == "Const" {
			e.constant = v.Get("name").Text()
		}
	}
	for name, member := range v.Members() {
		f, isKnown := fields()[[2]string{kind, name}]
		switch {
		case !isKnown || !member.IsSet():
		case f.kind[0] == '{':
			for key, item := range member.Members() {
				entry := e.append(appendBytes(nil, 1, []byte(key)), field{2, strings.Trim(f.kind, "{}")}, item)
				encoded = appendBytes(encoded, f.number, entry)
			}
		case member.IsList() && (kind != "Attr" || name != "s"):
			for item := range member.Items() {
				encoded = e.append(encoded, f, item)
			}
		default:
			encoded = e.append(encoded, f, member)
		}
	}
	if kind == "Tensor" && e.constant != "" {
		encoded = append(encoded, e.valuesOf(e.constant, v)...)
	}
	return encoded
}

func (e *encoder) append(to []byte, f field, v value) []byte {
	switch f.kind {
	case "text":
		return appendBytes(to, f.number, []byte(v.Text()))
	case "bytes":
		content, _ := base64.StdEncoding.DecodeString(v.Text()) // what does not decode is left out
		for code := range v.Items() {                           // as the first converters wrote a string
			content = append(content, byte(code.Int(0)))
		}
		return appendBytes(to, f.number, content)
	case "int":
		n, _ := strconv.ParseInt(strings.TrimSuffix(cmp.Or(v.Text(), v.JSON()), ".0"), 10, 64) // likewise
		return appendInt(to, f.number, n)
	case "float":
		x, _ := strconv.ParseFloat(cmp.Or(v.Text(), v.JSON()), 32) // likewise
		return protowire.AppendFixed32(protowire.AppendTag(to, f.number, protowire.Fixed32Type), math.Float32bits(float32(x)))
	case "bool":
		return appendInt(to, f.number, int64(protowire.EncodeBool(v.Bool(false))))
	case "dtype":
		return appendInt(to, f.number, dtypeNumber(v))
	}
	return appendBytes(to, f.number, e.message(f.kind, v))
}

func dtypeNumber(v value) int64 { return v.Int(dtypeNumbers()[v.Text()]) }
