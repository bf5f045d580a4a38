import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning

import clustering_lib as cl


def random_table(seed, n, gaps=0.15):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"x": rng.normal(size=n), "y": rng.integers(4, size=n)})
    table = table.assign(city=rng.choice(["Huế", "Vinh", "Hà Nội"], n), card=rng.random(n) < 0.5)
    return table.astype({"card": object}).mask(rng.random((n, 4)) < gaps)


def cost_of(table, labels, gamma):
    """The least cost of a partition, from pandas' own means and counts."""
    total = 0
    for _, part in table.groupby(np.asarray(labels)):
        total += ((part[["x", "y"]] - part[["x", "y"]].mean()) ** 2).sum().sum()
        for name in ["city", "card"]:
            total += gamma * (part[name].count() - max(part[name].value_counts(), default=0))
    return total


@pytest.mark.parametrize("seed", range(3))
def test_enough_starts_find_the_best_of_all_partitions(seed):
    table = random_table(seed, 6)
    best = min(cost_of(table, (0, *rest), 0.7) for rest in itertools.product([0, 1], repeat=5))
    model = cl.KPrototypes(2, gamma=0.7, n_init=60, random_state=0).fit(table)
    assert model.cost_ == pytest.approx(best)


@pytest.mark.parametrize("seed", range(8))
def test_the_cost_falls_to_that_of_the_labels(seed):
    table = random_table(seed, 80)
    model = cl.KPrototypes(5, n_init=2, random_state=seed)
    costs = [step.cost for step in model.steps(table)]
    assert (np.diff(costs) < 1e-9).all() and not hasattr(model, "n_features_in_")
    model.fit(table)
    assert model.gamma_ == pytest.approx(table[["x", "y"]].var(ddof=0).mean() / 2)
    assert costs[-1] == model.cost_ == pytest.approx(cost_of(table, model.labels_, model.gamma_))
    assert len(set(model.labels_)) == 5 and (model.predict(table) == model.labels_).all()


def test_categories_alone_give_k_modes_and_a_tied_mode_sorts_first():
    table = pd.DataFrame([*map(list, ["bpx", "apx", "cqy", "cqy", "cqx"])], columns=list("ABC"))
    model = cl.KPrototypes(2, random_state=0).fit(table)
    assert sorted(model.prototypes_.sum(axis=1)) == ["apx", "cqy"]
    assert (model.cost_, model.gamma_) == (2, 1)


def test_an_unseen_category_and_a_gap_favour_no_prototype():
    table = pd.DataFrame({"x": [0, 0, 1, 1], "city": ["Huế", "Huế", "Vinh", "Vinh"]})
    model = cl.KPrototypes(2, gamma=100, random_state=0).fit(table)
    low, high = model.labels_[[0, 2]]
    new = pd.DataFrame({"x": [0, 1, 0, 1, 0, None], "city": ["?", "?", None, None, "Vinh", None]})
    assert model.predict(new).tolist() == [low, high, low, high, high, 0]


def test_a_list_of_mixed_rows_keeps_its_numbers():
    rows = [[0.1, "a"], [0.3, "a"], [5.0, "a"], [5.2, "a"]]
    model = cl.KPrototypes(2, random_state=0).fit(rows)
    assert sorted(model.prototypes_[0]) == pytest.approx([0.2, 5.1])


def test_too_few_distinct_rows_give_a_warning():
    with pytest.warns(ConvergenceWarning, match="Found 2 clusters"):
        assert cl.KPrototypes(3).fit([["a"], ["b"], ["a"], ["b"]]).cost_ == 0


def test_bad_columns_are_named():
    table = random_table(0, 20)
    for bad, cause in [(np.nan, "'y' has only gaps"), (np.inf, "infinity in column 'y'")]:
        with pytest.raises(ValueError, match=cause):
            cl.KPrototypes(2).fit(table.assign(y=bad))
    with pytest.raises(ValueError, match="'y' is numeric in the first table"):
        cl.KPrototypes(2).fit(table).predict(table.assign(y="hai"))
