package check

import (
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
)

// An effect is what an op does outside the graph.
type effect struct {
	verb    string   // which the path follows
	unnamed string   // what follows it if the op has no path, or it is not known
	paths   []string // the inputs and attributes that hold it

	// acts tells the paths with which the op has its effect. It is nil if it always has.
	acts func(name string) bool
}

var effects = map[string]effect{}

func init() {
	isSet := func(name string) bool { return name != "" }
	isFile := func(stream string) bool { return strings.HasPrefix(stream, "file://") }
	isDescriptorFile := func(source string) bool {
		return source != "" && source != "local://" && !strings.HasPrefix(source, "bytes://")
	}
	// Each op is followed by its paths, with colons between.
	declare := func(verb, unnamed string, acts func(string) bool, list string) {
		for item := range strings.FieldsSeq(list) {
			names := strings.Split(item, ":")
			effects[names[0]] = effect{verb, unnamed, names[1:], acts}
		}
	}
	declare("Writes", "files", nil, `WriteFile:filename Save:filename SaveSlices:filename SaveV2:prefix
		CreateSummaryFileWriter:logdir CreateSummaryDbWriter:db_uri DatasetToTFRecord:filename
		ExperimentalDatasetToTFRecord:filename SaveDataset:path SaveDatasetV2:path SnapshotDataset:path
		SnapshotDatasetV2:path DumpTensor:log_dir_path CalibrationStatisticsSaver:output_file_path`)
	declare("Writes", "files", isSet, "CacheDataset:filename CacheDatasetV2:filename")
	declare("Appends to", "a file", isFile, "PrintV2:output_stream")
	declare("Renames and deletes", "checkpoint files", nil, "MergeV2Checkpoints:checkpoint_prefixes:destination_prefix")
	declare("Sends tensors to", "a file or a server", isSet, `DebugIdentity:debug_urls DebugIdentityV2:debug_urls
		DebugIdentityV3:debug_urls DebugNanCount:debug_urls DebugNumericSummary:debug_urls`)
	declare("Lists", "files", nil, "MatchingFiles:pattern MatchingFilesDataset:patterns ExperimentalMatchingFilesDataset:patterns")
	declare("Reads", "files", nil, `ReadFile:filename ImmutableConst:memory_region_name Restore:file_pattern
		RestoreSlice:file_pattern RestoreV2:prefix DTensorRestoreV2:prefix LoadAndRemapMatrix:ckpt_path
		GenerateVocabRemapping:new_vocab_file:old_vocab_file InitializeTableFromTextFile:filename
		InitializeTableFromTextFileV2:filename RecordInput:file_pattern Skipgram:filename
		TextLineDataset:filenames TFRecordDataset:filenames TFRecordDatasetV2:filenames
		FixedLengthRecordDataset:filenames FixedLengthRecordDatasetV2:filenames CSVDataset:filenames
		CSVDatasetV2:filenames ExperimentalCSVDataset:filenames LMDBDataset:filenames ExperimentalLMDBDataset:filenames
		SqlDataset:data_source_name ExperimentalSqlDataset:data_source_name LoadDataset:path
		SnapshotChunkDataset:chunk_file ListSnapshotChunksDataset:snapshot_path SnapshotDatasetReader:shard_dir`)
	declare("Reads", "the files that a queue names", nil, `ReaderRead ReaderReadV2 ReaderReadUpTo ReaderReadUpToV2
		WholeFileReader WholeFileReaderV2 TextLineReader TextLineReaderV2 TFRecordReader TFRecordReaderV2
		FixedLengthRecordReader FixedLengthRecordReaderV2 LMDBReader`)
	declare("Reads", "a file", isSet, "FixedUnigramCandidateSampler:vocab_file")
	declare("Reads", "a file", isDescriptorFile, "DecodeProtoV2:descriptor_source EncodeProto:descriptor_source")
	declare("Connects to", "another machine", nil, `Rpc:address TryRpc:address RpcClient:server_address RpcCall
		RpcCheckStatus RpcGetValue DataServiceDataset:address DataServiceDatasetV2:address DataServiceDatasetV3:address
		DataServiceDatasetV4:address RegisterDataset:address RegisterDatasetV2:address DistributedSave:address:directory
		BigQueryReader GenerateBigQueryReaderPartitions`)
	declare("Listens on", "the network", nil, "RpcServer:server_address RpcServerRegister RpcServerStart")
	declare("Calls a function on", "another device or machine", nil, "RemoteCall:target")
	declare("Exchanges tensors with", "other devices or machines", nil, `Send:recv_device Recv:send_device
		_Send:recv_device _Recv:send_device _HostSend:recv_device _HostRecv:send_device CollectiveAllToAllV2
		CollectiveAllToAllV3 CollectiveAssignGroupV2 CollectiveBcastRecv CollectiveBcastRecvV2 CollectiveBcastSend
		CollectiveBcastSendV2 CollectiveGather CollectiveGatherV2 CollectiveInitializeCommunicator CollectivePermute
		CollectiveReduce CollectiveReduceScatterV2 CollectiveReduceV2 CollectiveReduceV3`)
	declare("Calls", "native code", nil, "XlaCustomCall:target_name XlaCustomCallV2:call_target_name")
	declare("Changes", "the settings of a file system", nil, "FileSystemSetConfiguration")
	declare("Ends", "the process", nil, "Abort")
}

// pathsOf traces the paths with which a node has its effect, and reports whether it has one.
func (t *tracer) pathsOf(ref graph.NodeAt) (paths []filePath, acts bool) {
	node := ref.Node()
	e := effects[node.Op]
	slots := t.Graph.InputSlots(node)
	for _, name := range e.paths {
		attr := t.Graph.AttrOf(node, name)
		if kind, _ := attr.Kind(); kind == graph.AttrPlaceholder {
			paths = union(paths, unknown)
		}
		for _, text := range attr.Texts() {
			if e.acts == nil || e.acts(text) {
				paths = union(paths, []filePath{constantPath(text)})
			}
		}
		for i, slot := range slots {
			if slot.Name != name {
				continue
			}
			for _, found := range t.trace(inputOf(ref, i)) {
				if e.acts == nil || found.origin != constant || e.acts(found.text) {
					paths = union(paths, []filePath{found})
				}
			}
		}
	}
	return paths, e.acts == nil || len(paths) > 0
}
