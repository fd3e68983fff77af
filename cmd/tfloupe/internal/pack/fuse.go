package pack

import (
	"cmp"
	"slices"
)

// fuse gives the spare codes to the commonest pairs of steps. That shortens the list of steps, and
// gives an operand a stream according to the instructions before it.
func (p *packer) fuse() {
	const rounds = 4 // so a code can stand for up to sixteen instructions
	for left := rounds; left > 0; left-- {
		var fused [maxCodes * maxCodes]*code
		for _, pair := range p.commonPairs((maxCodes - len(p.codes)) / left) {
			first, second := p.codes[pair/maxCodes], p.codes[pair%maxCodes]
			fused[pair] = &code{Prefix: slices.Concat(first.Prefix, second.Prefix), Operand: second.Operand, index: byte(len(p.codes))}
			p.codes = append(p.codes, fused[pair])
		}
		kept := p.steps[:0]
		for i := 0; i < len(p.steps); i++ {
			step := p.steps[i]
			if i+1 < len(p.steps) && fused[p.pairAt(i)] != nil {
				step = fused[p.pairAt(i)].index
				i++
			}
			kept = append(kept, step)
		}
		p.steps = kept
	}
}

func (p *packer) pairAt(i int) int { return int(p.steps[i])*maxCodes + int(p.steps[i+1]) }

// commonPairs lists the pairs that one code can stand for, the commonest first.
func (p *packer) commonPairs(limit int) (pairs []int) {
	var counts [maxCodes * maxCodes]int
	for i := range len(p.steps) - 1 {
		counts[p.pairAt(i)]++
	}
	for pair, count := range counts {
		// A nearby operand is small only while its stream stays whole.
		if count > 0 && p.codes[pair/maxCodes].Operand == none && p.codes[pair%maxCodes].Operand != nearby {
			pairs = append(pairs, pair)
		}
	}
	slices.SortStableFunc(pairs, func(a, b int) int { return cmp.Compare(counts[b], counts[a]) })
	return pairs[:min(limit, len(pairs))]
}
