package sweep

// A piece is a range of a task, with what was found in it.
type piece struct {
	task         *task
	offset, size int64 // within the part
	findings
}

// A queue hands out the tasks in file order, as batches that take one read each.
type queue struct {
	tasks       []*task
	offset      int64   // how much of the first task is handed out
	interrupted []*task // streamed ones, which start again
}

func (q *queue) next(batch []piece) []piece {
	if last := len(q.interrupted) - 1; last >= 0 {
		t := q.interrupted[last]
		q.interrupted = q.interrupted[:last]
		return append(batch, piece{task: t, size: t.size})
	}
	for len(q.tasks) > 0 {
		t := q.tasks[0]
		p := piece{task: t, offset: q.offset, size: t.size - q.offset}
		if t.layout == numbers {
			p.size = min(p.size, pieceSize)
		}
		if len(batch) > 0 && !p.canJoin(batch) {
			break
		}
		batch = append(batch, p)
		if q.offset += p.size; q.offset == t.size {
			q.tasks, q.offset = q.tasks[1:], 0
		}
	}
	return batch
}

func (p *piece) start() int64 { return p.task.part.Offset + p.offset }

func (p *piece) end() int64 { return p.start() + p.size }

// isStreamed reports whether the piece does its own reading, in a batch of its own.
func (p *piece) isStreamed() bool { return p.task.layout == encoded || p.size > pieceSize }

// canJoin refuses an overlap, because checking a piece may overwrite its bytes.
func (p *piece) canJoin(batch []piece) bool {
	first, last := &batch[0], &batch[len(batch)-1]
	gap := p.start() - last.end()
	return !p.isStreamed() && !first.isStreamed() && p.task.part.Shard == first.task.part.Shard &&
		gap >= 0 && gap <= maxGap && p.end()-first.start() <= pieceSize
}
