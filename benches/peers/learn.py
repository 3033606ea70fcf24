"""Baum-Welch until it settles: the whole time, and the fitted transition and confusion."""

import numpy as np
from hmmlearn.hmm import CategoricalHMM
from numpy.typing import NDArray
from timing import read_job, report, time_ns

job = read_job()
states: int = job["states"]
readings = np.array(job["readings"])[:, np.newaxis]


def run() -> NDArray[np.float64]:
    # Scaling is several times faster than hmmlearn's default, which works in logarithms.
    hmm = CategoricalHMM(states, n_iter=300, tol=0.003, init_params="", params="te", implementation="scaling")
    hmm.startprob_ = np.full(states, 1 / states)
    hmm.transmat_ = 0.9 * np.eye(states) + 0.1 / states
    hmm.emissionprob_ = np.where(np.eye(states), 0.9, 0.1 / (states - 1))
    hmm.fit(readings)
    return np.concatenate([hmm.transmat_.ravel(), hmm.emissionprob_.ravel()])


report({"hmmlearn": (time_ns(run), run())})
