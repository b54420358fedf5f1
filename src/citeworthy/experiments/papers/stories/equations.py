"""The thesis's equations 4.1 to 4.8, transcribed as they stand.

Far too slow for a stream: the tests and the benchmark hold `neighbours.py` against this.
"""

from collections.abc import Callable, Sequence
from math import fsum, isnan, nan, sqrt

from citeworthy.experiments.papers.stories.neighbours import DECIMALS, Limit


class Literal:
    """All posts so far. As in the thesis, u and v are users, and j and s are stories."""

    def __init__(self) -> None:
        self._shingles: dict[str, set[int]] = {}
        self._similarities: dict[tuple[str, str], float] = {}
        self._r: dict[tuple[str, str], float] = {}
        self._posts: dict[str, dict[str, list[Sequence[float]]]] = {}

    def open(self, j: str, shingles: set[int]) -> None:
        """Begin a story."""
        self._shingles[j], self._posts[j] = shingles, {}

    def add(self, j: str, u: str, score: float, features: Sequence[float]) -> None:
        """Algorithms 1 and 7: a user has their best score for each story that they wrote on."""
        self._r[u, j] = max(self._r.get((u, j), 0.0), score)
        self._posts[j].setdefault(u, []).append(features)

    def shingles_sim(self, j: str, s: str) -> float:
        """Equation 4.6."""
        if (j, s) not in self._similarities:
            own, other = self._shingles[j], self._shingles[s]
            self._similarities[j, s] = len(own & other) / (len(own | other) or 1)
        return 1.0 if j == s else self._similarities[j, s]

    def model_b(self, j: str, u: str, k: Limit) -> float:
        """Equations 4.2 and 4.3."""
        cluster, predictions = self._cluster(j, k), []
        for s in cluster:
            others = [v for v in self._posts[s] if v != u]
            r_hat = _mean([(self._cosine(u, v, cluster), self._r[v, s]) for v in others])
            predictions.append((self.shingles_sim(j, s), r_hat))
        return _mean(predictions)

    def model_c(self, j: str, u: str, k: Limit, limit: Limit) -> list[float]:
        """Equations 4.7 and 4.8."""
        nearest = self._nearest(j)

        def sim(v: str) -> float:
            common = self._i(u, nearest) & self._i(v, nearest)
            p = [s for s in nearest if s in common][:k]
            return sum(self.shingles_sim(j, s) for s in p) / len(p) if p else 0.0

        return self._d_hat(j, u, sim, limit)

    def hybrid(self, j: str, u: str, k: Limit, limit: Limit) -> list[float]:
        """Equations 4.1 and 4.8."""
        cluster = self._cluster(j, k)
        return self._d_hat(j, u, lambda v: self._cosine(u, v, cluster), limit)

    def _nearest(self, j: str) -> list[str]:
        stories = list(self._shingles)
        return sorted(stories[: stories.index(j)], key=lambda s: -self.shingles_sim(j, s))

    def _cluster(self, j: str, k: Limit) -> list[str]:
        return [j, *[s for s in self._nearest(j) if self.shingles_sim(j, s) > 0][:k]]

    def _i(self, u: str, stories: list[str]) -> set[str]:
        return {s for s in stories if (u, s) in self._r}

    def _cosine(self, u: str, v: str, cluster: list[str]) -> float:
        r, i_u, i_v = self._r, self._i(u, cluster), self._i(v, cluster)
        product = fsum(r[u, s] * r[v, s] for s in i_u & i_v)
        lengths = sqrt(fsum(r[u, s] ** 2 for s in i_u)) * sqrt(fsum(r[v, s] ** 2 for s in i_v))
        return product / lengths if lengths else 0.0

    def _d_hat(self, j: str, u: str, sim: Callable[[str], float], limit: Limit) -> list[float]:
        posts = self._posts[j]
        c_u = {v: round(sim(v), DECIMALS) for v in posts if v != u}
        q = sorted(c_u, key=lambda v: -c_u[v])[:limit]
        return [
            _mean([(c_u[v], _mean([(1.0, post[f]) for post in posts[v]])) for v in q])
            for f in range(len(posts[u][0]))
        ]


def _mean(weighted: list[tuple[float, float]]) -> float:
    """A weighted mean of the values that are known; NaN if they weigh nothing."""
    known = [(weight, value) for weight, value in weighted if not isnan(value)]
    total = sum(weight for weight, _ in known)
    return sum(weight * value for weight, value in known) / total if total else nan
