import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesift.store.rows import StoredLink
from sitesift.store.site_map import SiteMap, edge_cost

PAGES = range(1, 7)
EDGES = st.lists(st.tuples(st.sampled_from(PAGES), st.integers(1, 8), st.floats(0, 1)), max_size=25).map(
    sorted
)


def site_map(edges):
    return SiteMap.of(PAGES, [StoredLink(source, target, "", score) for source, target, score in edges])


def test_self_loops_go_and_parallel_edges_leave_their_cheapest():
    graph = site_map([(1, 1, 1.0), (1, 2, 0.9), (1, 2, 0.1)])
    assert (graph.sources.tolist(), graph.targets.tolist()) == ([1], [2])
    assert graph.costs.tolist() == [edge_cost(0.9)]


def test_two_promising_links_cost_less_than_one_poor_one():
    assert site_map([(1, 2, 0.9), (1, 3, 0.0), (2, 3, 0.9)]).shortest_paths([1]).trace(3) == [1, 2, 3]


@given(EDGES)
def test_path_costs_agree_with_trying_every_edge(edges):
    costs = dict.fromkeys(range(1, 9), math.inf) | {1: 0.0}
    for source, target, score in edges * len(PAGES):
        costs[target] = min(costs[target], costs[source] + edge_cost(score))
    paths = site_map(edges).shortest_paths([1])
    for page in PAGES:
        assert paths.costs[page] == pytest.approx(costs[page])
        assert bool(paths.trace(page)) == (costs[page] < math.inf)


@given(EDGES)
def test_authority_is_positive_and_averages_one(edges):
    ranks = site_map(edges).authority().values()
    assert min(ranks) > 0
    assert sum(ranks) == pytest.approx(len(PAGES))


def test_a_link_from_an_authority_is_worth_more():
    ranks = site_map([(1, 2, 0), (2, 5, 0), (3, 2, 0), (4, 6, 0)]).authority()
    assert ranks[5] > ranks[6] > ranks[1]
