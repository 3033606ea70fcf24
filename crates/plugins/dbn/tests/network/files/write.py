"""Writes the pyAgrum and pgmpy fixtures, with each library's own posteriors.

Run it in this folder. Each network gets a BIF file, and a JSON file that lists the readings of
each tick with the posteriors that the library finds on the unrolled network.
"""

import json
import random
from pathlib import Path
from typing import Any

import pyagrum as gum
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork
from pgmpy.readwrite import BIFWriter

TICKS = 8

PLANT = (
    "Wear{new|used|old}->Pump0{ok|stuck};Wear->Pumpt{ok|stuck};Pump0->Pumpt;"
    "Pump0->Level0{low|mid|high}->Levelt{low|mid|high};Pumpt->Levelt;Level0->Pumpt;"
    "Valve0{open|shut}->Level0;Valvet{open|shut}->Levelt;"
    "Level0->Gauge0[4];Levelt->Gauget[4];Gauge0->Gauget;"
    "Pump0->Hum0{yes|no};Pumpt->Humt{yes|no};"
    "Level0->Leak0{yes|no};Levelt->Leakt{yes|no}"
)


def save(name: str, ticks: list[dict[str, Any]]) -> None:
    Path(f"{name}.json").write_text("".join(json.dumps(tick) + "\n" for tick in ticks))


def write_pyagrum() -> None:
    gum.initRandom(1)
    network = gum.fastBN(PLANT)
    gum.saveBN(network, "pyagrum.bif")

    def at(node: str, tick: int) -> str:
        if node == "Wear":
            return node
        return f"{node[:-1]}_{tick - 1 if node.endswith('0') and tick > 0 else tick}"

    unrolled = gum.BayesNet()
    evidence, ticks = {}, []
    for tick in range(TICKS):
        nodes = sorted(n for n in network.names() if n.endswith("t") == (tick > 0))
        for node in nodes:
            labels = list(network.variable(node).labels())
            unrolled.add(gum.LabelizedVariable(at(node, tick), "", labels))
        for node in nodes:
            for parent in network.cpt(node).names[1:]:
                unrolled.addArc(at(parent, tick), at(node, tick))
            unrolled.cpt(at(node, tick))[:] = network.cpt(node).toarray()
        readings = {
            name: random.choice(network.variable(f"{name}t").labels())
            for name in ["Gauge", "Hum", "Valve"]
            if random.random() < 0.7
        }
        evidence.update({f"{name}_{tick}": state for name, state in readings.items()})
        inference = gum.LazyPropagation(unrolled)
        inference.setEvidence(evidence)
        posteriors = {}
        for name in ["Wear", "Pump", "Level", "Leak"]:
            node = name if name == "Wear" else f"{name}_{tick}"
            states = unrolled.variable(node).labels()
            posteriors[name] = dict(zip(states, inference.posterior(node).tolist(), strict=True))
        ticks.append({"readings": readings, "posteriors": posteriors})
    save("pyagrum", ticks)


def write_pgmpy() -> None:
    states = {
        "Road state": ["dry", "very wet", "icy"],
        "Night": [True, False],
        "Grip": [-1, 0.5, 2],
    }
    network = DiscreteBayesianNetwork([("Road state", "Grip"), ("Night", "Grip")])
    network.add_cpds(
        TabularCPD("Road state", 3, [[0.7], [0.29999], [1e-5]], state_names=states),
        TabularCPD("Night", 2, [[0.4], [0.6]], state_names=states),
        TabularCPD(
            "Grip",
            3,
            [
                [0.1, 0.05, 0.3, 0.2, 0.9, 0.7],
                [0.2, 0.15, 0.5, 0.5, 0.1, 0.25],
                [0.7, 0.8, 0.2, 0.3, 0.0, 0.05],
            ],
            ["Road state", "Night"],
            [3, 2],
            state_names=states,
        ),
    )
    network.nodes["Night"]["position"] = (1, 2)
    Path("pgmpy.bif").write_text(str(BIFWriter(network)))
    ticks = []
    cases: list[dict[str, Any]] = [{"Grip": -1}, {"Grip": 0.5, "Night": True}, {}]
    for readings in cases:
        posterior = VariableElimination(network).query(["Road state"], readings)
        road = dict(zip(states["Road state"], posterior.values.tolist(), strict=True))
        spelt = {name: str(state) for name, state in readings.items()}
        ticks.append({"readings": spelt, "posteriors": {"Road state": road}})
    save("pgmpy", ticks)


random.seed(1)
write_pyagrum()
write_pgmpy()
