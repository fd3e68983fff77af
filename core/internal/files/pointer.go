package files

import (
	"bytes"
	"strconv"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/plain"
)

// PointerStart begins every Git LFS pointer.
const PointerStart = "version https://git-lfs.github.com/spec/"

func refusePointer(file *File) error {
	const smallestPointer, largestPointer = 100, 1024
	if file.Size < smallestPointer || file.Size > largestPointer {
		return nil
	}
	text, err := file.Read(0, file.Size)
	if err != nil || !bytes.HasPrefix(text, []byte(PointerStart)) {
		return err
	}
	pointer := &fault.Error{
		Kind: fault.LFSPointer, File: file.Name,
		Problem: "is a Git LFS pointer, not the real file",
		Detail:  "The repository was cloned or downloaded without its large files.",
		Advice:  "Without a clone, use the download button on the file's own page. In a clone, fetch the real files, then open it again.",
		Command: "git lfs install && git lfs pull",
	}
	if size, ok := PointerSize(text); ok {
		pointer.Detail = "It stands in for a file of " + plain.Bytes(size) + ". " + pointer.Detail
	}
	return pointer
}

// PointerSize reads the size of the real file out of a Git LFS pointer.
func PointerSize(text []byte) (size int64, ok bool) {
	_, rest, _ := bytes.Cut(text, []byte("\nsize "))
	size, err := strconv.ParseInt(string(rest[:len(rest)-len(bytes.TrimLeft(rest, "0123456789"))]), 10, 64)
	return size, err == nil
}
