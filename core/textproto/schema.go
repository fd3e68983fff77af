package textproto

import (
	_ "embed"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	_ "google.golang.org/protobuf/types/known/anypb" // schema.proto imports it
)

//go:generate go run ./internal/compile

//go:embed schema.bin
var compiledSchema []byte

var messages = sync.OnceValue(func() protoreflect.MessageDescriptors {
	var stored descriptorpb.FileDescriptorProto
	if err := proto.Unmarshal(compiledSchema, &stored); err != nil {
		panic(err)
	}
	file, err := protodesc.NewFile(&stored, protoregistry.GlobalFiles)
	if err != nil {
		panic(err)
	}
	return file.Messages()
})

// assetType ends the name of the only type inside an Any that tfloupe reads.
const assetType = "/tensorflow.AssetFileDef"

// anyTypes resolves the types of expanded Any fields. The outline has emptied all but assets.
type anyTypes struct{ *protoregistry.Types }

func (anyTypes) FindMessageByURL(url string) (protoreflect.MessageType, error) {
	if strings.HasSuffix(url, assetType) {
		return dynamicpb.NewMessageType(messages().ByName("Asset")), nil
	}
	return dynamicpb.NewMessageType(messages().ByName("Empty")), nil
}
