"""The compiled parts of the native engine. Loading them costs about a third of a second.

They avoid most functions of numpy, whose compiled versions would load scipy as well.
"""

# mypy: disable-error-code="untyped-decorator"

import math
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, types
from numba.core import cgutils

from exactpoly.exact.compiling import kernel
from exactpoly.exact.integers import Indices, Mask
from exactpoly.polytopes.adjacency import Words

LANES = 16  # sets to a block; a block has the shape (words, LANES)
LIGHT_ROW = 2**12  # `edge_directions` needs rows whose absolute values sum to less
_ENTRY = 2**24  # so values stay below 2**36, and combinations below 2**61
_FEW = 256  # rays; the adjacency test of `edge_directions` takes cubic time

intrinsic: Any = extending.intrinsic  # it hides the first parameter from callers


@intrinsic
def _popcount(_: Any, word: Any) -> Any:
    return types.int64(word), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


@intrinsic
def _sharing(_: Any, blocks: Any, block: Any, sets: Any, row: Any, least: Any) -> Any:
    """A bit for each lane of ``blocks[block]`` that has `least` elements of ``sets[row]``.

    It is spelled out in vectors because the compiler does not find them by itself.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        vector = ir.VectorType(word, LANES)
        name, function = f"llvm.ctpop.v{LANES}i64", ir.FunctionType(vector, [vector])
        popcount = cgutils.get_or_insert_function(builder.module, function, name)
        table, bits = (
            context.make_array(signature.args[k])(context, builder, arguments[k]) for k in (0, 2)
        )
        words = builder.extract_value(bits.shape, 1)
        vectors = builder.bitcast(table.data, vector.as_pointer())
        lanes = builder.gep(vectors, [builder.mul(arguments[1], words)])
        query = builder.gep(bits.data, [builder.mul(arguments[3], words)])

        def spread(value: Any) -> Any:
            first = builder.insert_element(vector(None), value, word(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

        def count(index: Any) -> Any:
            theirs = builder.load(builder.gep(lanes, [index]), align=8)
            mine = spread(builder.load(builder.gep(query, [index])))
            return builder.call(popcount, [builder.and_(theirs, mine)])

        total = cgutils.alloca_once_value(builder, count(word(0)))
        with cgutils.for_range(builder, words, word(1)) as loop:
            builder.store(builder.add(builder.load(total), count(loop.index)), total)
        enough = builder.icmp_signed(">=", builder.load(total), spread(arguments[4]))
        return builder.zext(builder.bitcast(enough, ir.IntType(LANES)), word)

    return types.int64(blocks, types.int64, sets, types.int64, types.int64), generate


@kernel
def edges(
    zeros: Words, tree: Words, levels: Indices, queries: Indices, wanted: Mask, least: int
) -> tuple[Indices, Indices]:
    """The pairs of a query and a wanted ray that are adjacent; see adjacency.py."""
    count, words = zeros.shape
    near, spare = np.empty(count + LANES, np.int64), np.empty(count + LANES, np.int64)
    ranked, firsts = np.empty(count, np.int64), np.empty(64 * words + 2, np.uint64)
    faces = np.zeros((count // LANES + 3, words, LANES), np.uint64)
    left, right = [0][:0], [0][:0]
    for query in queries:
        found = _near(tree, levels, zeros, query, least, near, spare)
        _rank(zeros, query, near[:found], spare, firsts, ranked)
        neighbours = 0
        for k in range(1, found):  # the query itself shares most
            other, size = ranked[k] & 0xFFFFFFFF, ranked[k] >> 32
            if _sharing(faces, 0, zeros, other, size) | _sharing(faces, 1, zeros, other, size):
                continue
            for block in range(2, (neighbours + LANES - 1) // LANES):
                if _sharing(faces, block, zeros, other, size):
                    break
            else:
                for w in range(words):
                    faces[neighbours // LANES, w, neighbours % LANES] = (
                        zeros[other, w] & zeros[query, w]
                    )
                neighbours += 1
                if wanted[other]:
                    left.append(query)
                    right.append(other)
        faces[: neighbours // LANES + 1] = 0
    return np.array(left), np.array(right)


@kernel
def _near(
    tree: Words, levels: Indices, zeros: Words, query: int, least: int, near: Indices, hits: Indices
) -> int:
    """Put the rays that share enough zeros with the query into `near`, and count them."""
    near[0], found = 0, np.uint64(1)  # unsigned indices spare the test for negative ones
    for level in levels:
        blocks = np.uint64(0)
        for k in range(found):
            lanes = _sharing(tree, level + near[k], zeros, query, least)
            hits[blocks] = near[k] << LANES | lanes
            blocks += np.uint64(lanes != 0)  # a branch here would be mispredicted
        found = np.uint64(0)
        for k in range(blocks):
            hit = hits[k]
            for lane in range(LANES):
                near[found] = (hit >> LANES) * LANES + lane
                found += np.uint64(hit >> lane & 1)
    return int(np.int64(found))


@kernel
def _rank(
    zeros: Words, query: int, near: Indices, sizes: Indices, firsts: Words, ranked: Indices
) -> None:
    """A counting sort by shared zeros, most first. An entry is that number << 32 | the ray."""
    sizes[: len(near)] = 0
    for w in range(zeros.shape[1]):
        own = zeros[query, w]
        for k in range(len(near)):
            sizes[k] += _popcount(zeros[np.uint64(near[k]), w] & own)
    firsts[:] = 0
    for k in range(len(near)):
        firsts[np.uint64(sizes[k])] += np.uint64(1)
    for size in range(len(firsts) - 2, -1, -1):
        firsts[size] += firsts[size + 1]
    for k in range(len(near)):
        bucket = np.uint64(sizes[k])
        firsts[bucket] -= np.uint64(1)
        ranked[firsts[bucket]] = sizes[k] << 32 | near[k]


@kernel
def edge_directions(rows: Indices, tight: Mask) -> tuple[Indices, Indices]:
    """For each set of tight rows, its cone's extreme rays modulo lines, and how many there are.

    This is for thousands of small cones, which numpy would take one by one. The count is -1 for a
    cone that has more than 64 rows, or whose rays become too many or too long.
    """
    d = rows.shape[1]
    vectors = np.empty((d + _FEW, d), np.int64)
    values, zeros = np.empty(d + _FEW, np.int64), np.empty(d + _FEW, np.int64)
    found, counts = np.empty((len(tight) * max(_FEW, d), d), np.int64), np.full(len(tight), -1)
    total = 0
    for cone in range(len(tight)):
        vectors[:d] = 0
        for k in range(d):
            vectors[k, k] = 1
        lines, end, added = d, d, 0  # the lines come first, then the rays up to `end`
        for row in range(len(rows)):
            if not tight[cone, row]:
                continue
            line = -1
            for k in range(end):
                value = 0
                for c in range(d):
                    value += rows[row, c] * vectors[k, c]
                values[k], line = value, k if value and k < lines else line
            if added == 64:
                end = -1
            elif line >= 0:
                lines -= 1
                end = _pivot(vectors, values, zeros, line, lines, end, 1 << added)
            else:
                end = _cut(vectors, values, zeros, lines, end, 1 << added)
            added += 1
            if end < 0:
                break
        else:
            counts[cone] = end - lines
            for k in range(lines, end):
                _copy(vectors, k, found, total)
                total += 1
    return found[:total], counts


@kernel
def _pivot(
    vectors: Indices, values: Indices, zeros: Indices, line: int, last: int, end: int, bit: int
) -> int:
    """Turn a line on which the row is not 0 into the ray at `last`."""
    sign = 1 if values[line] > 0 else -1
    for c in range(vectors.shape[1]):
        vectors[line, c], vectors[last, c] = vectors[last, c], sign * vectors[line, c]
    values[line], values[last] = values[last], sign * values[line]
    for k in range(end):
        zeros[k] |= bit
        if k != last and values[k] and not _combine(vectors, values, last, k, k):
            return -1
    zeros[last] = bit - 1
    return end


@kernel
def _cut(vectors: Indices, values: Indices, zeros: Indices, lines: int, end: int, bit: int) -> int:
    """One step of the double description method. Returns the new end of the rays."""
    least, grown = vectors.shape[1] - lines - 2, end
    for outer in range(lines, end):
        for inner in range(lines, end if values[outer] < 0 else 0):
            face = zeros[outer] & zeros[inner]
            if values[inner] > 0 and _popcount(face) >= least and _on(zeros, lines, end, face) == 2:
                if grown >= _FEW or not _combine(vectors, values, inner, outer, grown):
                    return -1
                values[grown], zeros[grown] = 0, face
                grown += 1
    end = lines
    for k in range(lines, grown):
        if values[k] >= 0:
            _copy(vectors, k, vectors, end)
            zeros[end] = zeros[k] if values[k] else zeros[k] | bit
            end += 1
    return end


@kernel
def _copy(source: Indices, row: int, target: Indices, place: int) -> None:
    for c in range(source.shape[1]):
        target[place, c] = source[row, c]


@kernel
def _on(zeros: Indices, start: int, end: int, face: int) -> int:
    count = 0
    for k in range(np.uint64(start), np.uint64(end)):
        count += zeros[k] & face == face
    return count


@kernel
def _combine(vectors: Indices, values: Indices, inner: int, other: int, target: int) -> bool:
    """Store the combination on which the row is 0, and tell whether it is short enough."""
    largest = divisor = 0
    for c in range(vectors.shape[1]):
        vectors[target, c] = values[inner] * vectors[other, c] - values[other] * vectors[inner, c]
        largest = max(largest, abs(vectors[target, c]))
    if largest < 256:  # not worth the divisions yet
        return True
    for c in range(vectors.shape[1]):
        divisor = math.gcd(divisor, vectors[target, c])
    for c in range(vectors.shape[1]):
        vectors[target, c] //= divisor
    return largest // divisor < _ENTRY
