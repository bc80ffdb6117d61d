from corpus_assets.assets.specs import asset_specs

LAYERS = ["raw", "cleaned", "labeled", "training_ready"]


def test_the_graph_has_four_layers_and_no_arrow_goes_back():
    places = {spec.key: LAYERS.index(spec.group_name) for spec in asset_specs()}
    assert set(places.values()) == {0, 1, 2, 3}
    assert all(places[dep.asset_key] <= places[spec.key] for spec in asset_specs() for dep in spec.deps)
