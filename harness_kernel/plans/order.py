"""The dependency graph: waves and cycles.

Dependencies are spans of positions, so the graph runs through a segment tree. With n tasks, node
n + i is task i, and a node k below n stands for nodes 2k and 2k + 1. Any span is a few nodes.
"""

from collections.abc import Iterator, Sequence

from attrs import frozen

from .depends import Need


@frozen
class Order:
    #: Each task's wave, from 1. None for one that is in a cycle or waits for one.
    waves: tuple[int | None, ...]
    #: Cycles that share no task, as positions. Each task depends on the next.
    cycles: tuple[tuple[int, ...], ...]


def cover(span: range, size: int) -> Iterator[int]:
    """The fewest nodes that stand for the tasks of a span."""
    low, high = span.start + size, span.stop + size
    while low < high:
        if low % 2:
            yield low
        if high % 2:
            yield high - 1
        low, high = (low + 1) // 2, high // 2


def order(needs: Sequence[Sequence[Need]]) -> Order:
    """One depth-first search, with no recursion, since a chain may be as long as the plan."""
    size = len(needs)

    def below(node: int) -> list[int]:
        if node < size:
            return [2 * node, 2 * node + 1]
        spans = (span for need in needs[node - size] for span in need.spans)
        return [covering for span in spans for covering in cover(span, size)]

    depths: dict[int, int | None] = {}
    cycles = []
    for root in range(size, 2 * size):
        path = [] if root in depths else [(root, iter(below(root)))]
        on_path, reported = {root: 0}, 0
        while path:
            node, rest = path[-1]
            child = next(rest, None)
            if child is None:
                found = [depths.get(child) for child in below(node)]
                deepest = max((depth for depth in found if depth is not None), default=0)
                depths[node] = None if None in found else deepest + (node >= size)
                del on_path[path.pop()[0]]
                reported = min(reported, len(path))
            elif child in on_path:
                if on_path[child] >= reported:
                    cycles.append(tuple(n - size for n, _ in path[on_path[child] :] if n >= size))
                    reported = len(path)
            elif child not in depths:
                on_path[child] = len(path)
                path.append((child, iter(below(child))))
    return Order(tuple(depths[node] for node in range(size, 2 * size)), tuple(cycles))
