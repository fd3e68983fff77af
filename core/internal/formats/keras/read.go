package keras

import (
	"bytes"
	"cmp"
	"context"
	"hash/crc32"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/archive"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
	"github.com/tfloupe/tfloupe/core/internal/kerasgraph"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A model is what one Keras file holds.
type model struct {
	*format.Contents
	source  *format.Source
	rescued map[string]*files.File // the members of a zip that is cut off

	version, backend, savedAt string
	isZip                     bool

	root    *kerasconfig.Layer // nil without a config
	compile kerasconfig.Value
	store   *store // nil without weights
	*binder

	nodes        map[*kerasconfig.Layer]weights.Node // of each layer's first call
	vocabularies []vocabulary
}

func read(ctx context.Context, source *format.Source, name string) (*format.Contents, error) {
	m := &model{Contents: &format.Contents{Path: name}, source: source}
	var err error
	switch kind, _ := source.Peek(name); { // a folder is of no kind
	case source.IsFolder(name):
		m.isZip = source.IsArchive(name)
		err = m.readArchive(ctx)
	case kind == hdf5Kind:
		err = m.readHDF5(ctx)
	case kind == indexKind:
		m.ID = weightsID
		err = m.readIndex(ctx, name)
	case kind == configKind:
		m.ID = configID
		err = m.readConfig(name)
	default:
		err = m.readCutArchive(ctx)
	}
	if err == nil {
		err = m.finish(ctx)
	}
	return m.Contents, err
}

// finish fills the Contents from the parts that were read.
func (m *model) finish(ctx context.Context) error {
	m.binder = newBinder(m.root, m.store, m.major())
	m.bind()
	if m.root != nil && m.root.Graph != nil {
		drawing, err := kerasgraph.Draw(ctx, m.Path, m.root, m.variables)
		if err != nil {
			return err
		}
		m.MetaGraphs, m.nodes = []*savedmodel.MetaGraph{drawing.MetaGraph}, drawing.Nodes
		m.Layers, drawing.Layers.CustomCode = drawing.Layers, m.customCode
	}
	m.findVocabularies()
	if m.store != nil {
		m.nameWeights()
		keyed := make([]weights.Weight, len(m.store.all))
		for i, w := range m.store.all {
			keyed[i] = *w
		}
		m.SetWeights(keyed)
	}
	m.noteWrongName()
	m.About, m.Native = m.about(), m
	m.Report.Model, m.Check, m.Targets, m.LoadWeights = m.reportFields, m.check, m.targets(), m.loadWeights
	m.Calls = []format.Call{{Kind: "python", Write: m.writePython}}
	return nil
}

// readJSON lists the file with the model's own.
func (m *model) readJSON(name string, role format.FileRole) (kerasconfig.Value, error) {
	file, err := m.open(name)
	if err != nil {
		return kerasconfig.Value{}, err
	}
	if file.Size > kerasconfig.MaxSize {
		return kerasconfig.Value{}, kerasconfig.TooLarge(name)
	}
	m.Files = append(m.Files, format.File{Path: name, Size: file.Size, Role: role})
	stored, err := file.Read(0, file.Size)
	if err != nil {
		return kerasconfig.Value{}, err
	}
	if crc := archive.UnverifiedCRC(file.ReaderAt); crc != nil && *crc != crc32.ChecksumIEEE(stored) {
		m.Note(name, archive.WrongCRC(name))
	}
	var text strings.Builder
	_, _ = io.Copy(&text, files.Text(bytes.NewReader(stored))) // memory cannot fail
	return kerasconfig.Parse(name, text.String())
}

func (m *model) readConfig(name string) error {
	config, err := m.readJSON(name, format.FileGraph)
	if err != nil {
		return err
	}
	m.version, m.backend = config.Get("keras_version").Text(), config.Get("backend").Text()
	m.compile = config.Get("compile_config")
	m.root, err = kerasconfig.Read(name, config)
	return err
}

// readArchive fails only if neither the config nor the weights can be read.
func (m *model) readArchive(ctx context.Context) error {
	m.ID = archiveID
	member := func(name string) string { return path.Join(m.Path, name) }
	configErr := m.readConfig(member(configMember))
	m.Note(member(configMember), configErr)
	metadata, err := m.readJSON(member(metadataMember), format.FileMetadata)
	if err != nil && fault.From("", err).Kind != fault.Missing { // Keras does not need it
		m.Note(member(metadataMember), err)
	}
	m.version, m.savedAt = metadata.Get("keras_version").Text(), metadata.Get("date_saved").Text()
	switch {
	case m.source.IsFile(member(weightsMember)):
		m.readShards(ctx, m.openShard(member(weightsMember)))
	case m.source.IsFile(member(indexMember)):
		m.Note(member(indexMember), m.readIndex(ctx, member(indexMember)))
	case m.source.IsFile(member(pickledMember)):
		m.Note("", &fault.Error{
			Kind: fault.Foreign, File: member(pickledMember), Problem: "holds the weights as Python pickles, which tfloupe does not read",
			Advice: "If you trust the file, load it in Keras and save it again with the default weights_format.",
		})
	default:
		m.readShards(ctx, m.openShard(member(weightsMember))) // which notes that it is missing
	}
	if configErr != nil && (m.store == nil || len(m.store.all) == 0) {
		return configErr
	}
	return ctx.Err()
}

func (m *model) readHDF5(ctx context.Context) error {
	m.ID = weightsID
	root := m.readShards(ctx, m.openShard(m.Path))
	if root == nil {
		return cmp.Or(ctx.Err(), error(m.Problems[0]))
	}
	m.version, m.backend = root.Text("keras_version"), root.Text("backend")
	if _, hasConfig := root.Attributes["model_config"]; !hasConfig {
		return nil
	}
	m.ID = legacyID
	config, err := kerasconfig.Parse(m.Path, root.Text("model_config"))
	if err == nil {
		m.root, err = kerasconfig.Read(m.Path, config)
	}
	if root.Problem == nil { // which is the cause, and has been noted
		m.Note(m.Path, err)
	}
	if training := root.Text("training_config"); training != "" {
		m.compile, err = kerasconfig.Parse(m.Path, training)
		m.Note(m.Path, err)
	}
	return nil
}

func (m *model) readIndex(ctx context.Context, name string) error {
	index, err := m.readJSON(name, format.FileIndex)
	if err != nil {
		return err
	}
	var names []string
	for _, listed := range index.Get("weight_map").Members() {
		for _, shard := range append(slices.Collect(listed.Items()), listed) { // early releases name one, without a list
			if shard.IsText() {
				names = append(names, shard.Text())
			}
		}
	}
	var shards []*weights.Shard
	for _, shard := range format.SortedPaths(names) {
		shards = append(shards, m.source.OpenShardBeside(name, shard))
	}
	m.readShards(ctx, shards...)
	return ctx.Err()
}

// release is the first two numbers of the writer's version, or zeros.
func (m *model) release() (major, minor int) {
	parts := append(strings.SplitN(m.version, ".", 3), "")
	major, _ = strconv.Atoi(parts[0])
	minor, _ = strconv.Atoi(parts[1])
	return major, minor
}

// major goes by the way of writing where no version is stored. It is 0 if that does not tell either.
func (m *model) major() int {
	if major, _ := m.release(); major != 0 || m.root == nil {
		return major
	}
	for l := range m.root.All() {
		switch {
		case l.Config.Get("batch_shape").Exists() || l.Config.Get("dtype").Class() == "DTypePolicy":
			return 3
		case l.Kind == kerasconfig.Stock && l.Config.Get("init").Exists():
			return 1
		}
	}
	if m.root.Graph == nil {
		return 0
	}
	return 2
}

func (m *model) fileName() string { return path.Base(format.PlainName(m.Path)) }

func (m *model) isNamed(endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(m.fileName(), ending) })
}

// noteWrongName knows that Keras 2 saved HDF5 under any name, .keras too.
func (m *model) noteWrongName() {
	problem := &fault.Error{Kind: fault.Misnamed, File: m.Path, Detail: "It was opened as what it is; Keras goes by the name, and will refuse it."}
	switch {
	case m.isZip && !m.isNamed(".keras") && format.ByEnding(m.Path) != nil:
		problem.Problem, problem.Advice = "is a .keras file", "Give it the ending .keras."
	case m.ID == legacyID && m.isNamed(".keras") && m.major() == 3:
		problem.Problem, problem.Advice = "is an HDF5 file", "Give it the ending .h5."
	case m.ID == weightsID && m.isNamed(".keras") && m.store.isByPath():
		problem.Problem, problem.Advice = "holds only weights", "Give it the ending .weights.h5."
	default:
		return
	}
	problem.Problem += ", though its name ends in " + path.Ext(m.fileName())
	m.Problems = append(m.Problems, problem)
}
