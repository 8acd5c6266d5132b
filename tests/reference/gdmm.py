"""The top-down attention model in NumPy and SciPy: an independent check, and the benchmark's peer."""

from typing import NamedTuple

import numpy as np
from scipy.special import roots_hermitenorm

GIST = [0, 2]
STRONG, WEAK = (1.0, np.inf), (0.2, 0.33)


class Mixture(NamedTuple):
    weight: np.ndarray  # component
    classes: np.ndarray  # component, class
    mean: np.ndarray  # component, feature
    covariance: np.ndarray  # component, feature, feature


def draw(rng, count, rotation_deg=22):
    """Feature × row. Even rows are of class 0."""
    corner = rng.choice([-1.75, 1.75], count)
    signal = np.stack([corner, corner * (-1) ** np.arange(count)]) + rng.standard_normal((2, count))
    cosine, sine = np.cos(np.radians(rotation_deg)), np.sin(np.radians(rotation_deg))
    noise = np.sqrt(4.0625) * rng.standard_normal((6, count))
    return np.vstack([[[cosine, -sine], [sine, cosine]] @ signal, noise])


def normalise(log_weights):
    """Probabilities along the first axis, and the logarithm of the total weight."""
    peak = log_weights.max(0)
    weights = np.exp(log_weights - peak)
    total = weights.sum(0)
    return weights / total, peak + np.log(total)


def log_density(rows, mean, covariance):
    """Component × row."""
    root = np.linalg.cholesky(covariance)
    white = np.linalg.inv(root) @ (rows - mean[:, :, None])
    log_peak = -np.log(np.sqrt(2 * np.pi) * np.diagonal(root, axis1=1, axis2=2)).sum(1)
    return log_peak[:, None] - np.einsum("kdn,kdn->kn", white, white) / 2


def em_step(model, rows, one_hot):
    """The next model, and this one's mean log-likelihood."""
    prior = np.log(model.weight[:, None] * model.classes) @ one_hot.T
    shares, log_likelihood = normalise(prior + log_density(rows, model.mean, model.covariance))
    count = shares.sum(1)[:, None]
    mean = shares @ rows.T / count
    offsets = rows - mean[:, :, None]
    covariance = (offsets * shares[:, None]) @ offsets.transpose(0, 2, 1) / count[:, None]
    classes = (shares @ one_hot + 1) / (count + 2)
    model = Mixture(count[:, 0] / rows.shape[1], classes, mean, covariance + 1e-6 * np.eye(len(rows)))
    return model, log_likelihood.mean()


def fit(rng, rows):
    count = rows.shape[1]
    one_hot = np.eye(2)[np.arange(count) % 2]
    fits = []
    for _ in range(5):
        mean = rows[:, 2 * rng.integers(count // 2, size=4) + [0, 1, 0, 1]].T
        classes = np.array([[0.9, 0.1], [0.1, 0.9]] * 2)
        model = Mixture(np.full(4, 0.25), classes, mean, np.tile(np.diag(rows.var(1)), (4, 1, 1)))
        score = -np.inf
        for _ in range(500):
            before = score
            model, score = em_step(model, rows, one_hot)
            if abs(score - before) < 1e-7:
                break
        fits.append((score, model))
    return max(fits, key=lambda found: found[0])[1]


def expected_entropy(log_shares, means, deviations, first_class, nodes, dtype):
    """Attention × row, for one candidate. `log_shares` and `means` are component × row."""
    t, weights = roots_hermitenorm(nodes)
    weights /= weights.sum()
    kept = weights > np.finfo(dtype).eps / 12  # The rest add less than rounding does.
    t, weights = t[kept], weights[kept].astype(dtype)

    # Component l's log-weight at node t of component k, less that of k, is a quadratic in t.
    ratio = (deviations / deviations[:, None])[:, :, None]
    gap = (means[:, None] - means) / deviations[:, None, None]
    level = log_shares[:, None] - log_shares + np.log(ratio) - gap**2 / 2
    terms = np.stack(np.broadcast_arrays(level, gap * ratio, (1 - ratio**2) / 2), axis=2, dtype=dtype)
    powers = np.vander(t, 3, increasing=True).astype(dtype)
    sums_of = np.vstack([first_class, np.ones(4)]).astype(dtype)

    result = np.empty((len(first_class), *means.shape), dtype)
    rows_at_once = 400  # Fits the cache.
    for first in range(0, means.shape[1], rows_at_once):
        part = slice(first, first + rows_at_once)
        odds = powers @ terms[..., part]  # l, k, node, row
        np.exp(np.clip(odds, -50, 50, out=odds), out=odds)
        sums = (sums_of @ odds.reshape(4, -1)).reshape(-1, *odds.shape[1:])
        p = np.clip(sums[:-1] / sums[-1], 1e-30, 1 - np.finfo(dtype).eps)
        q = 1 - p
        p *= np.log(p)
        q *= np.log(q)
        p += q
        result[..., part] = -(weights @ p)
    return np.einsum("akn,kn->an", result, np.exp(log_shares))


def score(model, rows, attentions=(STRONG, WEAK), nodes=32, dtype=np.float64):
    """Each attention's error, and how often it measures the first candidate."""
    candidates = [feature for feature in range(len(rows)) if feature not in GIST]
    gist_covariance = model.covariance[:, GIST][:, :, GIST]
    before = np.log(model.weight)[:, None] + log_density(rows[GIST], model.mean[:, GIST], gist_covariance)
    log_shares = before - normalise(before)[1]
    smoothed = np.stack([model.classes**beta for beta, _ in attentions])
    first_class = smoothed[..., 0] / smoothed.sum(-1)
    offsets = rows[GIST] - model.mean[:, GIST, None]

    remaining, wrong = [], []
    for j in candidates:
        cross = model.covariance[:, GIST, j]
        slopes = np.linalg.solve(gist_covariance, cross[..., None])[..., 0]
        means = model.mean[:, j, None] + np.einsum("kg,kgn->kn", slopes, offsets)
        deviations = np.sqrt(model.covariance[:, j, j] - (slopes * cross).sum(1))
        remaining.append(expected_entropy(log_shares, means, deviations, first_class, nodes, dtype))
        spread = deviations[:, None]
        after, _ = normalise(log_shares - np.log(spread) - ((rows[j] - means) / spread) ** 2 / 2)
        wrong.append((first_class @ after < 0.5) != np.arange(rows.shape[1]) % 2)

    # The entropy before measuring is the same for all candidates, so it does not affect the choice.
    remaining = np.stack(remaining, axis=1)
    choice = np.stack(
        [
            np.eye(len(candidates))[:, left.argmin(0)] if np.isinf(gamma) else normalise(-gamma * left)[0]
            for left, (_, gamma) in zip(remaining, attentions, strict=True)
        ]
    )
    return (choice * np.stack(wrong, axis=1)).sum(1).mean(1), choice[:, 0].mean(1)


def curve(fractions, repeats, dtype, seed=1):
    """The error, as attention × repeat × mixing fraction."""
    rng = np.random.default_rng(seed)
    errors = np.empty((2, repeats, len(fractions)))
    for repeat in range(repeats):
        model = fit(rng, draw(rng, 2000))
        rows = draw(rng, 10_000)
        partners = rows[:, 2 * rng.integers(5000, size=10_000) + 1 - np.arange(10_000) % 2]
        for index, fraction in enumerate(fractions):
            errors[:, repeat, index], _ = score(model, rows + fraction * (partners - rows), dtype=dtype)
    return errors
