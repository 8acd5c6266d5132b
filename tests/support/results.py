import h5py


def contents(path):
    """Every dataset of a results file but the provenance, in a form that compares bit for bit."""
    found = {}

    def keep(name, item):
        if isinstance(item, h5py.Dataset) and not name.startswith("run/"):
            values = item[...]
            found[name] = values.tolist() if values.dtype == object else values.tobytes()

    with h5py.File(path) as file:
        file.visititems(keep)
    assert found
    return found


def differences(first, second):
    """The names of the datasets in which two results files differ."""
    a, b = contents(first), contents(second)
    return [name for name in a.keys() | b.keys() if a.get(name) != b.get(name)]
