"""The probability of a positive DNF over independent atoms, which is also its Dempster-Shafer belief.

"first" builds everything from the terms. "again" changes one weight and counts the compiled formula.
"""

from typing import Any

from problog.logic import And, Clause, Constant, Term
from problog.program import SimpleProgram
from problog.sdd_formula import SDD
from pysdd.sdd import SddManager, Vtree
from timing import read_job, report, time_ns

job = read_job()
terms, degrees, changed = job["terms"], job["degrees"], job["changed"]
first_atom = terms[0][0]

Order = dict[int, int]
ORDERS = [
    {atom: place + 1 for place, atom in enumerate(atoms)}
    for atoms in (dict.fromkeys(atom for term in terms for atom in term), range(len(degrees)))
]


def compile_sdd(vtree_type: str, variables: Order) -> tuple[Any, Any]:
    manager = SddManager.from_vtree(Vtree(var_count=len(variables), vtree_type=vtree_type))
    formula = manager.false()
    for term in terms:
        conjunction = manager.true()
        for atom in term:
            conjunction &= manager.literal(variables[atom])
        formula |= conjunction
    counter = formula.wmc(log_mode=False)
    for atom, variable in variables.items():
        counter.set_literal_weight(variable, degrees[atom])
        counter.set_literal_weight(-variable, 1 - degrees[atom])
    return counter, manager


def first_sdd(vtree_type: str, variables: Order) -> float:
    counter, _manager = compile_sdd(vtree_type, variables)
    return float(counter.propagate())


def time_sdd(vtree_type: str, variables: Order) -> dict[str, tuple[float, list[float]]]:
    counter, _manager = compile_sdd(vtree_type, variables)
    variable = variables[first_atom]

    def again() -> float:
        counter.set_literal_weight(variable, changed)
        counter.set_literal_weight(-variable, 1 - changed)
        return float(counter.propagate())

    return {
        "PySDD first": (
            time_ns(lambda: first_sdd(vtree_type, variables)),
            [first_sdd(vtree_type, variables)],
        ),
        "PySDD again": (time_ns(again), [again()]),
    }


goal = Term("goal")
atoms = [Term("a", Constant(atom)) for atom in range(len(degrees))]


def compile_problog() -> Any:
    program = SimpleProgram()
    for atom, degree in zip(atoms, degrees, strict=True):
        program += atom.with_probability(Constant(degree))
    for term in terms:
        program += Clause(goal, And.from_list([atoms[atom] for atom in term]))
    program += Term("query", goal)
    return SDD.create_from(program)


def first_problog() -> float:
    return float(compile_problog().evaluate()[goal])


compiled = compile_problog()
node = compiled.get_node_by_name(atoms[first_atom])


def again_problog() -> float:
    return float(compiled.evaluate(weights={node: changed})[goal])


# PySDD gets whichever variable tree is fastest for each stage.
shapes = [time_sdd(vtree_type, order) for vtree_type in ("right", "balanced") for order in ORDERS]
results = {stage: min(shape[stage] for shape in shapes) for stage in shapes[0]}
results["ProbLog first"] = (time_ns(first_problog), [first_problog()])
results["ProbLog again"] = (time_ns(again_problog), [again_problog()])
report(dict(results))
