from .decoding.polytope import (
    fundamental_cone as fundamental_cone,
    fundamental_polytope as fundamental_polytope,
)
from .errors import (
    ExactpolyError as ExactpolyError,
    InputError as InputError,
    LimitError as LimitError,
    TimeLimitError as TimeLimitError,
)
from .exact.logsums import LogSum as LogSum, ln as ln
from .exact.rationals import rational as rational
from .exact.reals import Enclosure as Enclosure, Real as Real
from .exact.vectors import Vector as Vector, from_floats as from_floats, vector as vector
from .formats.inputs import load as load, load_code as load_code, save as save
from .formats.vectors import read_frames as read_frames, read_vector as read_vector
from .lp.problem import LPProblem as LPProblem
from .lp.solve import LPSolution as LPSolution, solve_lp as solve_lp
from .models.codes import Code as Code, as_code as as_code
from .models.factors import (
    AllDifferent as AllDifferent,
    Clause as Clause,
    EnergyTable as EnergyTable,
    Factor as Factor,
    Parity as Parity,
    WeightTable as WeightTable,
)
from .models.graphs import FactorGraph as FactorGraph
from .models.marginals import Marginals as Marginals
from .models.named_codes import random_regular_code as random_regular_code
from .polytopes.polyhedron import Polyhedron as Polyhedron
from .polytopes.rows import Constraint as Constraint
from .report.table import Formula as Formula, Table as Table
from .results import Certificate as Certificate, Result as Result, Standing as Standing
