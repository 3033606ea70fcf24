"""The forward recursion of a dense HMM, for each key: time per key and step, and the last posteriors.

Each peer is given all the readings at once and its likelihoods ready made, which favours it.
"""

import jax
import numpy as np
from dynamax.hidden_markov_model import hmm_filter
from hmmlearn import _hmmc
from numpy.typing import NDArray
from timing import read_job, report, time_ns

jax.config.update("jax_enable_x64", True)

job = read_job()
prior, transition, confusion = (np.array(job[name]) for name in ("prior", "transition", "confusion"))
readings = np.array(job["readings"])
by_step = np.ascontiguousarray(confusion.T[readings])
by_key = np.ascontiguousarray(by_step.swapaxes(0, 1))
logs = jax.device_put(np.log(by_key))
one_key = jax.jit(lambda each: hmm_filter(prior, jax.device_put(transition), each).filtered_probs[-1])
all_keys = jax.jit(jax.vmap(one_key))


def with_numpy() -> NDArray[np.float64]:
    beliefs = prior
    for step, likelihoods in enumerate(by_step):
        beliefs = (beliefs @ transition if step else beliefs) * likelihoods
        beliefs /= beliefs.sum(axis=1, keepdims=True)
    return beliefs


def with_hmmlearn() -> NDArray[np.float64]:
    return np.array([_hmmc.forward_scaling(prior, transition, key)[1][-1] for key in by_key])


def with_dynamax() -> NDArray[np.float64]:
    return np.asarray(one_key(logs[0]) if len(by_key) == 1 else all_keys(logs))


peers = {"NumPy": with_numpy, "hmmlearn": with_hmmlearn, "dynamax": with_dynamax}
report({name: (time_ns(run) / readings.size, run().ravel()) for name, run in peers.items()})
