from itertools import product

from factored.sat.dictionary_order import demand_at_most
from factored.sat.solver import Solver


def test_exactly_the_words_in_dictionary_order_are_allowed():
    solver = Solver()
    variables = solver.variables(5)
    first, second = [0, 4, 1, 2], [1, 4, 3, 0]
    demand_at_most(solver, [(variables[i], variables[j]) for i, j in zip(first, second, strict=True)])
    for bits in product([False, True], repeat=5):
        literals = [v if bit else -v for v, bit in zip(variables, bits, strict=True)]
        assert solver.solve(literals) == ([bits[i] for i in first] <= [bits[j] for j in second])
