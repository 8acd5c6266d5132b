"""Results with swept settings, stacked from runs of single points as docs/results.md lays them out."""

from itertools import product

import xarray as xr


def _stack_group(parts, name, labels):
    """The name becomes the last dimension of what differs between the parts."""
    attributes = {key: value for key, value in parts[0].attrs.items() if key != name}
    for key in list(attributes):
        if any(part.attrs.get(key) != attributes[key] for part in parts) or any(
            key in part for part in parts
        ):
            parts = [
                part if key in part else part.assign({key: ((), part.attrs[key], {"is_attribute": 1})})
                for part in parts
            ]
            del attributes[key]
    own = [part[list(part.data_vars)].drop_attrs(deep=False) for part in parts]
    same = [key for key in own[0] if all(key in part and part[key].equals(own[0][key]) for part in own)]
    differing = [
        part.drop_vars(same).expand_dims({name: [label]}) for part, label in zip(own, labels, strict=True)
    ]
    stacked = xr.concat(differing, name, data_vars="all", join="outer").transpose(..., name)
    scales = {key: scale for key, scale in parts[0].coords.items() if key not in stacked.coords}
    whole = stacked.assign_coords(scales).assign({key: own[0][key] for key in same})
    return whole.assign_attrs(attributes)


def stack(runs, study, axes):
    """`runs` has the results of each point, by its labels, and `axes` the labels of each (dimension, key)."""
    first = next(iter(runs.values()))
    paths = [path for path in first if path.startswith(f"/{study}")]

    def stacked(path, chosen):
        """Over the first settings, where the last ones are `chosen`."""
        if len(chosen) == len(axes):
            return runs[chosen][path]
        (name, _), labels = list(axes.items())[-1 - len(chosen)]
        return _stack_group([stacked(path, (label, *chosen)) for label in labels], name, labels)

    assert set(runs) == set(product(*axes.values()))
    results = {path: first[path].copy() for path in ("/", "/run")} | {
        path: stacked(path, ()) for path in paths
    }
    results[f"/{study}"].attrs["axes"] = "\n".join(f"{name}={key}" for name, key in axes)
    return results
