import numpy as np

from sitesift.trees import Trees, load_trees, save_trees


def walked(trees, row):
    total = 0.0
    for features, thresholds, leaves in zip(trees.features, trees.thresholds, trees.leaves, strict=True):
        node = 0
        while node < len(features):
            node = 2 * node + (2 if row[features[node]] > thresholds[node] else 1)
        total += leaves[node - len(features)]
    return total


def test_saved_trees_give_what_a_walk_through_each_gives(tmp_path):
    random = np.random.default_rng(1)
    for depth in (1, 3, 5):
        shape = (7, 2**depth - 1)
        leaves = random.random((7, 2**depth), np.float32)
        trees = Trees(list("abcd"), random.integers(0, 4, shape), random.random(shape, np.float32), leaves)
        save_trees(tmp_path / f"{depth}.weights", {"model": trees})
        rows = random.random((600, 4), np.float32)
        sums = load_trees(tmp_path / f"{depth}.weights")["model"].sums(rows)
        assert np.allclose(sums, [walked(trees, row) for row in rows], atol=1e-4)
