"""Section 7.9.5: Theorem 31, and its proof equation by equation.

In the equations, ~ means proportional, u_ai is exp(-lambda_ai), m_ia is a message to a factor and
mhat_ai is a message to a variable. All refer to a stationary point and its BP fixed point.
"""

import re

from lectures import EQUALITIES, TREE, TWO_CYCLES, fixed_point, pfister

import exactpoly as ep

TWO_UNARY = ep.as_graph("two-unary")
LOOP = ep.FactorGraph.from_weights([((0, 1), [2, 1, 1, 2])] * 2 + [((1, 2), [1, 2, 3, 1])])
ON_LOOP = "a graph with a cycle and degrees 1 to 3, symbolically, for all positive weights"
SUBSCRIPTS = str.maketrans("abij", "ₐₖᵢⱼ")
SYMBOLS = {"mu": "μ", "eta": "η", "lambda": "λ", "mhat": "m̂", "sum": "∑", "prod": "∏", "~": "∝"}


def typeset(equation):
    """For the tables. Unicode has no subscript b, so k stands for the other factors."""
    text = re.sub("|".join(SYMBOLS), lambda name: SYMBOLS[name[0]], equation.replace(" * ", " "))
    return re.sub("_([abij]+)", lambda index: index[1].translate(SUBSCRIPTS), text)


def holds(equation, model=LOOP):
    """As an identity at the stationary points of all positive models on this graph."""
    yield ep.expect(typeset(equation), ep.check_equation(model, equation).holds).is_true()


def fails(equation, model=TWO_UNARY):
    """Both sides, state by state, at a stationary point where they differ."""
    check = ep.check_equation(model, equation)
    sides = zip(*check.counterexample.sides.values(), strict=True)
    left, right = ([x / sum(side) for x in side] if "~" in equation else side for side in sides)
    yield check
    yield ep.refute(typeset(equation), left) == right


@pfister.verified(
    "thm-31",
    "For positive factors, a point inside L is stationary just when it holds the "
    "beliefs of a positive BP fixed point.",
    "Theorem 31",
    on=f"{ON_LOOP}; and the two-cycle model",
)
def theorem():
    """The theorem stands. The slips below all concern signs and names in its proof.
    In the equations, u stands for exp(-λ)."""
    derivation, found = ep.derive(LOOP, symbolic=True), ep.bethe(TWO_CYCLES)
    yield ep.expect("both directions", (derivation.forward, derivation.reverse)) == (True, True)
    yield found.certificate()
    slopes = ep.bethe_residuals(found.fixed_points[0].marginals)
    yield ep.expect("slopes along L at a fixed point", slopes) == [0] * 11
    sloping = any(ep.bethe_residuals(ep.Marginals.of(TWO_CYCLES)))
    yield ep.expect("a slope elsewhere", sloping).is_true()


@pfister.verified(
    "eq-7.26",
    "The Lagrangian's derivative in a factor's belief is as (7.26) gives it.",
    "(7.26)",
    on=ON_LOOP,
)
def factor_derivative():
    yield holds("E_a + ln(mu_a) + 1 + eta_a + sum_i(lambda_ai) = 0")


@pfister.false_as_printed(
    "eq-7.27",
    "In the derivative in a variable's belief μ, the term ln μ + 1 has the coefficient d - 1.",
    "(7.27)",
    correction="The coefficient is 1 - d, here and in the sentence before.",
)
def variable_derivative():
    yield fails("(d_i - 1) * (ln(mu_i) + 1) + eta_i = sum_a(lambda_ai)")
    yield holds("(1 - d_i) * (ln(mu_i) + 1) + eta_i = sum_a(lambda_ai)")


@pfister.verified(
    "eq-7.28",
    "At a stationary point, a factor's belief is its table reweighted by exp(-λ) on each edge.",
    "(7.28)",
    on=ON_LOOP,
)
def factor_belief():
    yield holds("mu_a ~ f_a * prod_i(u_ai)")


@pfister.false_as_printed(
    "eq-7.29-sign",
    "At a stationary point, a variable's belief goes as the product of exp(λ / (d - "
    "1)) over its edges.",
    "(7.29)",
    correction="The exponent is -λ / (d - 1).",
)
def variable_belief():
    """The sign is inherited from (7.27)."""
    yield fails("mu_i ~ prod_a(exp(lambda_ai / (d_i - 1)))")
    yield holds("mu_i ^ (d_i - 1) ~ prod_a(exp(-lambda_ai))")


@pfister.needs_hypothesis(
    "eq-7.29-leaves",
    "The stationarity equation of a variable determines its belief from the multipliers.",
    "(7.29)",
    hypothesis="The variable is no leaf, since the step divides by d - 1.",
)
def leaves():
    """At a leaf the equation only makes the multiplier constant, and (7.25) gives the belief."""
    first, second = fixed_point(TREE), fixed_point(TREE.with_factors(ep.WeightTable([1], [1, 3])))
    multipliers = first.multipliers[0, 0]
    yield ep.expect("multipliers at a leaf, in two models", multipliers) == second.multipliers[0, 0]
    belief = first.beliefs[0]
    yield ep.refute("beliefs at that leaf, with equal multipliers", belief) == second.beliefs[0]
    yield holds("mu_i ~ prod_a(u_ai) ^ (1 / (d_i - 1))", TWO_UNARY)


@pfister.false_as_printed(
    "thm-31-step-4-messages",
    "The message from a factor to a variable is exp(-λ).",
    "proof of Theorem 31, Step 4",
    correction="exp(-λ) is the message to the factor, and the belief over it is the reply.",
)
def which_message():
    """The two kinds of message have changed places. Here u stands for exp(-λ)."""
    yield fails("u_ai ~ marginal(f_a * prod_j(mu_j / u_aj))")
    yield holds("mu_i / u_ai ~ marginal(f_a * prod_j(u_aj))")


@pfister.false_as_printed(
    "thm-31-step-4-product",
    "A variable's belief goes as the product of exp(-λ) over its edges.",
    "proof of Theorem 31, Step 4",
    correction="It goes as the product of the replies, each of them the belief over exp(-λ).",
)
def product_of_messages():
    """The printed product is the belief to the power d - 1, so it is right when d = 2."""
    yield fails("mu_i ~ prod_a(u_ai)", TREE)
    yield holds("mu_i ~ prod_a(mu_i / u_ai)")


@pfister.false_as_printed(
    "thm-31-step-4-ratio",
    "A factor's message is its marginalised belief over the variable's belief.",
    "proof of Theorem 31, Step 4",
    correction="Divide by the variable's message to the factor instead.",
)
def ratio():
    """By (7.25), the printed ratio is always 1."""
    yield fails("mhat_ai ~ marginal(mu_a) / mu_i")
    yield holds("mhat_ai ~ marginal(mu_a) / m_ia")


@pfister.needs_hypothesis(
    "thm-31-step-5",
    "The messages of Step 4 satisfy both BP updates, because the beliefs are consistent.",
    "proof of Theorem 31, Step 5",
    hypothesis="Step 4 is corrected, so that exp(-λ) is the message to the factor.",
)
def updates():
    """Here k runs over the variable's other factors, and u stands for exp(-λ)."""
    yield fails("mu_i / u_ai ~ prod_b(u_bi)", TREE)
    yield holds("u_ai ~ prod_b(mu_i / u_bi)")
    yield holds("mu_i / u_ai ~ marginal(f_a * prod_j(u_aj))")


@pfister.false_as_printed(
    "thm-31-reverse",
    "At a fixed point, minus the logarithms of the factors' messages serve as multipliers.",
    "proof of Theorem 31, reverse direction",
    correction="Take the variables' messages, and the corrected (7.27).",
)
def reverse():
    """A hat could have been added in transcription, but Step 4 makes the same choice."""
    yield fails("mu_a ~ f_a * prod_i(mhat_ai)")
    yield holds("mu_a ~ f_a * prod_i(m_ia)")
    yield holds("mu_i ^ (d_i - 1) ~ prod_a(m_ia)")


@pfister.proved(
    "rem-32-multiple",
    "BP can have several fixed points, saddles among them, and its start selects one.",
    "Remark 32",
    by="an example: K4 with the table (7, 2, 2, 7) on each edge",
)
def several_fixed_points():
    for start, belief, downhill in (([2, 1], "8/9", 0), ([1, 1], "1/2", 1), ([1, 2], "1/9", 0)):
        run = ep.belief_propagation("k4-rational", start=start)
        inertia = ep.bethe_inertia(fixed_point("k4-rational", start=start).marginals)
        ending = (run.outcome.value, run.beliefs[0][0])
        yield ep.expect(f"outcome and belief from {start}", ending) == ("fixed-point", belief)
        signs = (inertia.negative, inertia.positive)
        yield ep.expect("negative and positive curvatures there", signs) == (
            downhill,
            10 - downhill,
        )


@pfister.proved(
    "rem-32-schedule",
    "From one start, BP can settle under one schedule and oscillate under another.",
    "Remark 32",
    by="an example: a triangle of equalities, with one biased message",
)
def schedules():
    for schedule, outcome in (("parallel", "cycle"), ("sequential", "fixed-point")):
        run = ep.belief_propagation(EQUALITIES, start={(0, 1): [2, 1]}, schedule=schedule)
        yield ep.expect(f"{schedule} sweeps", run.outcome.value) == outcome
