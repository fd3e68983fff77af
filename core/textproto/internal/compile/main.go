// Compile turns schema.proto into schema.bin, so that programs need not link a compiler.
package main

import (
	"context"
	"log"
	"os"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
)

func main() {
	compiled, err := compile(".")
	if err == nil {
		err = os.WriteFile("schema.bin", compiled, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func compile(folder string) ([]byte, error) {
	sources := &protocompile.SourceResolver{ImportPaths: []string{folder}}
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(sources)}
	files, err := compiler.Compile(context.Background(), "schema.proto")
	if err != nil {
		return nil, err
	}
	return proto.MarshalOptions{Deterministic: true}.Marshal(protodesc.ToFileDescriptorProto(files[0]))
}
