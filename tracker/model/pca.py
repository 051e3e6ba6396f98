"""Principal components of more samples than fit in memory."""

import numpy as np

NEGLIGIBLE = 1e-6  # of the largest variance: rounding error, not a mode


class RunningPca:
    """Takes samples in batches and keeps only the `rank` leading components (Ross et al., 2008)."""

    def __init__(self, rank: int) -> None:
        self.rank, self.count = rank, 0
        self.mean = self._components = np.empty(0)
        self._scatter = 0.0

    def add(self, samples: np.ndarray) -> None:
        mean, count = samples.mean(axis=0), self.count + len(samples)
        rows = samples - mean
        if self.count:
            rows = np.vstack([rows, (mean - self.mean) * (self.count * len(samples) / count) ** 0.5])
            mean = self.mean + (mean - self.mean) * len(samples) / count
        self._scatter += float(np.square(rows).sum())
        rows = np.vstack([self._components, rows]) if self.count else rows
        variances, vectors = np.linalg.eigh((rows @ rows.T).astype(float))
        kept = np.flatnonzero(variances > NEGLIGIBLE * variances[-1])[::-1][: self.rank]
        self._components, self.mean, self.count = vectors[:, kept].T.astype(rows.dtype) @ rows, mean, count

    def modes(self, wanted: float) -> np.ndarray:
        """Modes scaled to one standard deviation: `wanted` of them, or, below 1, that share of the variance."""
        if 0 < wanted < 1:
            wanted = 1 + int(np.searchsorted(np.square(self._components).sum(axis=1).cumsum(), wanted * self._scatter))
        return self._components[: int(wanted)] / max(self.count - 1, 1) ** 0.5
