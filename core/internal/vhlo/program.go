package vhlo

// The parts that an op may have.
const (
	hasAttrs      = 0x01
	hasResults    = 0x02
	hasOperands   = 0x04
	hasSuccessors = 0x08
	hasRegions    = 0x10
	hasUseOrders  = 0x20
	hasProperties = 0x40
)

// A scope is where the values of one region lie among the reader's.
type scope struct {
	base      int // that stored numbers count from
	next, end int
}

func (r *reader) readProgram(c *cursor) (functions []*Function) {
	var top Region
	r.block(c, &top, &scope{})
	if len(top.Ops) != 1 || len(top.Ops[0].Regions) != 1 {
		c.fail(Damage("does not start with a module op"))
		return nil
	}
	for _, op := range top.Ops[0].Regions[0].Ops {
		if op.Name != "func" {
			continue
		}
		signature := op.Attr("function_type").Type
		if signature == nil || len(op.Regions) != 1 {
			c.fail(Damage("has a function without a type"))
			return nil
		}
		functions = append(functions, &Function{op.Attr("sym_name").Text, signature, op.Regions[0]})
	}
	return functions
}

func (r *reader) region(c *cursor, base int) (region Region) {
	blocks := c.uint()
	if blocks == 0 {
		return region
	}
	count := c.bounded(c.uint())
	if r.spend(c, 8*int64(count)); r.programDepth >= MaxDepth || r.err != nil {
		c.fail(ErrTooLarge)
		return region
	}
	first := len(r.values)
	r.values = append(r.values, make([]*Value, count)...)
	r.programDepth++
	own := &scope{base, first, first + count}
	c.times(blocks, func() { r.block(c, &region, own) })
	r.programDepth--
	r.values = r.values[:first]
	return region
}

func (r *reader) block(c *cursor, region *Region, s *scope) {
	count, hasArguments := c.flagged()
	if hasArguments {
		c.list(func() {
			index, hasLocation := c.uint(), true
			if r.version >= 4 {
				index, hasLocation = index>>1, index&1 == 1
			}
			if hasLocation {
				c.uint()
			}
			region.Arguments = append(region.Arguments, r.define(c, s, r.newValue(r.typeAt(c, index))))
		})
		if r.version >= 3 && c.byte() != 0 {
			skipUseOrders(c, len(region.Arguments))
		}
	}
	c.times(count, func() {
		if op := r.op(c, s); op != nil {
			region.Ops = append(region.Ops, op)
		}
	})
}

func (r *reader) newValue(of *Type) *Value {
	r.nextID++
	return &Value{r.nextID - 1, of}
}

func (r *reader) define(c *cursor, s *scope, value *Value) *Value {
	if s.next == s.end {
		c.fail(Damage("has a region with more values than it says"))
		return value
	}
	r.values[s.next] = value
	s.next++
	return value
}

func skipUseOrders(c *cursor, values int) {
	skip := func() {
		count, _ := c.flagged()
		c.times(count, func() { c.uint() })
	}
	if values <= 1 {
		skip()
		return
	}
	c.list(func() {
		c.uint()
		skip()
	})
}

// op gives nil for a cast, whose results are its operands.
func (r *reader) op(c *cursor, s *scope) *Op {
	index, parts := c.uint(), c.byte()
	if r.opCount++; r.opCount > MaxOps {
		c.fail(ErrTooLarge)
	}
	if !c.has(index, len(r.opNames)) {
		return nil
	}
	name := r.opNames[index]
	r.spend(c, int64(len(name.name)))
	op, location := &Op{Name: name.name, Versioned: name.versioned}, c.uint()
	op.Location, op.Source = r.location(c, location), r.source(c, location)
	if parts&hasAttrs != 0 {
		op.Attrs = append(op.Attrs, r.attr(c).Items...)
	}
	if parts&hasProperties != 0 {
		r.readProperties(c, op, name)
	}
	var results []*Type
	if parts&hasResults != 0 {
		results = r.typeList(c)
	}
	if parts&hasOperands != 0 {
		c.list(func() {
			if number := c.uint(); number < uint64(len(r.values)-s.base) && r.values[s.base+int(number)] != nil {
				op.Operands = append(op.Operands, r.values[s.base+int(number)])
			} else {
				c.fail(Damage("uses a value that it has not computed"))
			}
		})
	}
	if parts&hasSuccessors != 0 {
		c.list(func() { c.uint() })
	}
	if parts&hasUseOrders != 0 {
		skipUseOrders(c, len(results))
	}
	if op.Name == "builtin.unrealized_conversion_cast" && len(results) == len(op.Operands) && parts&hasRegions == 0 {
		for _, operand := range op.Operands {
			r.define(c, s, operand)
		}
		return nil
	}
	for _, result := range results {
		op.Results = append(op.Results, r.newValue(result))
	}
	if parts&hasRegions != 0 {
		r.readRegions(c, op, s.base)
	}
	for _, result := range op.Results { // only now, since an op's regions cannot use its results
		r.define(c, s, result)
	}
	return op
}

func (r *reader) readProperties(c *cursor, op *Op, name opName) {
	index := c.uint()
	if op.HasUnnamedAttrs = !name.isKnown; !c.has(index, len(r.properties)) || !name.isKnown {
		return
	}
	stored := &cursor{r.properties[index], c.err}
	for _, attr := range name.attrs {
		op.Attrs = append(op.Attrs, Named{attr, r.attr(stored)})
	}
}

func (r *reader) readRegions(c *cursor, op *Op, base int) {
	count, isIsolated := c.flagged()
	if isIsolated {
		if base = len(r.values); r.version >= 2 {
			_, c = r.section(c)
		}
	}
	if op.Name == "func" && r.programDepth == 1 {
		r.nextID = 0
	}
	c.times(count, func() {
		r.spend(c, entrySize)
		op.Regions = append(op.Regions, r.region(c, base))
	})
}
